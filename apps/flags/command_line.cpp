// The only file that includes CLI11, which is slow to compile.

#include "apps/flags/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "apps/flags/help.hpp"
#include "protocol/rules/nearest.hpp"

namespace ringtail {
namespace {

CLI::Option* declare_flag(CLI::App& parser, const Flag& flag) {
  if (flag.value.empty()) {
    return parser.add_flag(flag.names)->disable_flag_override();
  }
  CLI::Option* declared = parser.add_option(flag.names)->type_name(flag.value)->take_all();
  return flag.occurs == Occurs::with_optional_value ? declared->expected(0, 1) : declared;
}

/// CLI11 would take the word after "--flag=" as its value.
Words with_empty_values_apart(const Syntax& syntax, const Words& words) {
  Words result;
  for (const std::string& word : words) {
    const bool is_empty_value = std::ranges::any_of(syntax.flags, [&](const Flag& flag) {
      return !flag.value.empty() && word == flag.long_name() + "=";
    });
    result.push_back(is_empty_value ? word.substr(0, word.size() - 1) : word);
    if (is_empty_value) {
      result.emplace_back();
    }
  }
  return result;
}

/// The last of `words` that `with_empty_values_apart` turned into `count` words.
Words original_tail(const Syntax& syntax, const Words& words, std::size_t count) {
  auto first = words.end();
  for (std::size_t taken = 0; taken < count;) {
    taken += with_empty_values_apart(syntax, {*--first}).size();
  }
  return {first, words.end()};
}

/// Sorts what CLI11 left over into operands and unknown flags.
Result<Words> operands_among(const Syntax& syntax, const Words& left_over) {
  Words operands;
  bool literal = false;
  for (const std::string& word : left_over) {
    if (!literal && word == "--") {
      literal = true;
    } else if (!literal && word.size() > 1 && word.front() == '-') {
      const std::string flag = word.substr(0, word.find('='));
      return fail(ErrorCode::usage,
                  "unknown flag " + quote(flag) +
                      (flag[1] == '-' ? nearest_hint(flag, flag_names(syntax)) : ""));
    } else {
      operands.push_back(word);
      literal = literal || syntax.most_operands == kTakesCommandLine;
    }
  }
  if (operands.size() > syntax.most_operands) {
    return fail(ErrorCode::usage, "unexpected argument " + quote(operands[syntax.most_operands]));
  }
  return operands;
}

}  // namespace

Result<Flags> parse_command_line(const Syntax& syntax, const Words& words) {
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  parser.prefix_command(syntax.most_operands == kTakesCommandLine);
  std::vector<CLI::Option*> declared;
  declared.reserve(syntax.flags.size());
  for (const Flag& flag : syntax.flags) {
    declared.push_back(declare_flag(parser, flag));
  }
  Words pending = with_empty_values_apart(syntax, words);
  std::ranges::reverse(pending);
  try {
    parser.parse(pending);
  } catch (const CLI::ParseError& error) {
    return fail(ErrorCode::usage, error.what());
  }
  Flags flags{.words = words};
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const Flag& flag = syntax.flags[i];
    if (declared[i]->count() == 0) {
      continue;
    }
    if (!flag.refusal.empty()) {
      return fail(ErrorCode::unsupported, flag.long_name() + " is not supported: " + flag.refusal);
    }
    Words values = flag.value.empty() ? Words{} : declared[i]->results();
    if (flag.occurs == Occurs::with_optional_value) {
      std::erase(values, "");
    } else if (flag.occurs == Occurs::once && values.size() > 1) {
      return fail(ErrorCode::usage, flag.long_name() + " is given more than once");
    }
    flags.given[flag.long_name()] = std::move(values);
  }
  RINGTAIL_LET(operands, operands_among(syntax, parser.remaining()));
  flags.operands = std::move(operands);
  if (syntax.most_operands == kTakesCommandLine) {
    flags.operands = original_tail(syntax, words, flags.operands.size());
  }
  return flags;
}

}  // namespace ringtail
