#pragma once

// What every program's command line is described by, and what comes of reading one. Help, manual
// pages and completion are all made from the same description.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail {

using Words = std::vector<std::string>;

/// Splits at commas; "\," is a comma within an item.
Words split_list(const std::string& text);

/// The place of `word` in `choices`, or a usage error that lists them.
Result<std::size_t> parse_choice(const std::string& word, const Words& choices);

enum class Occurs : std::uint8_t { once, repeatedly, with_optional_value };

struct Flag {
  /// Such as "-o,--output".
  std::string names;
  /// What help calls the value, such as "DIR"; empty for a switch.
  std::string value;
  /// Its meaning, default and limits, without a final stop. Completion shows the first sentence.
  std::string help;
  Occurs occurs = Occurs::once;
  /// If not empty, the flag is LTTng's, help omits it, and it is refused with this reason.
  std::string refusal;

  Words spellings() const { return split_list(names); }
  /// The name that `Flags` knows it by.
  std::string long_name() const { return spellings().back(); }
  /// Such as "-o, --output DIR".
  std::string form() const;
};
using FlagTable = std::vector<Flag>;

inline Flag refused(std::string names, std::string value, std::string reason) {
  return {std::move(names), std::move(value), "", Occurs::with_optional_value, std::move(reason)};
}

inline FlagTable operator+(FlagTable first, const FlagTable& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// As `most_operands`: the first operand begins another command line, which is left as it is.
inline constexpr std::size_t kTakesCommandLine = SIZE_MAX;

/// Of a program, or of one of its commands.
struct Syntax {
  /// Empty for the program itself.
  std::string name;
  /// One line, without a final stop.
  std::string summary;
  /// The operands as help shows them, such as "[SESSION]".
  std::string operands;
  std::size_t most_operands = 0;
  FlagTable flags;
  /// Each line is a paragraph, except that indented lines are shown as they are.
  std::string details;
  /// Command lines without the program's name.
  Words examples;
};

/// What was given on a command line, by long name with its dashes.
struct Flags {
  std::map<std::string, Words> given;
  Words operands;
  /// The whole line, for a command in which the order of flags matters.
  Words words;

  bool has(const std::string& name) const { return given.contains(name); }
  std::optional<std::string> value(const std::string& name) const;
  Words values(const std::string& name) const;

  /// The values of a flag, each split by `split_list`.
  Words list(const std::string& name) const;

  std::optional<std::string> operand(std::size_t index = 0) const;

  /// A usage error if more than one of `names` was given.
  Result<> at_most_one_of(const Words& names) const;

  /// If the flag was given, stores what `parse` makes of its value. An error names the flag.
  template <class T, class Parse>
  Result<> read(const std::string& name, T& into, Parse parse) const {
    if (const auto text = value(name)) {
      const auto parsed = parse(*text);
      if (!parsed) {
        return fail(ErrorCode::usage, name + ": " + parsed.error().message);
      }
      into = *parsed;
    }
    return {};
  }
};

}  // namespace ringtail
