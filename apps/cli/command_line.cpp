#include "apps/cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "protocol/rules/nearest.hpp"

namespace ringtail::cli {
namespace {

std::string long_name(const Option& option) { return split_list(option.names).back(); }

CLI::Option* declare_option(CLI::App& parser, const Option& option) {
  if (option.value.empty()) {
    return parser.add_flag(option.names)->disable_flag_override();
  }
  CLI::Option* declared = parser.add_option(option.names)->type_name(option.value)->take_all();
  return option.occurs == Occurs::with_optional_value ? declared->expected(0, 1) : declared;
}

/// CLI11 would take the word after "--flag=" as its value.
Words with_empty_values_apart(const Command& command, const Words& words) {
  Words result;
  for (const std::string& word : words) {
    const bool is_empty_value = std::ranges::any_of(command.options, [&](const Option& option) {
      return !option.value.empty() && word == long_name(option) + "=";
    });
    result.push_back(is_empty_value ? word.substr(0, word.size() - 1) : word);
    if (is_empty_value) {
      result.emplace_back();
    }
  }
  return result;
}

/// The last of `words` that `with_empty_values_apart` turned into `count` words.
Words original_tail(const Command& command, const Words& words, std::size_t count) {
  auto first = words.end();
  for (std::size_t taken = 0; taken < count;) {
    taken += with_empty_values_apart(command, {*--first}).size();
  }
  return {first, words.end()};
}

/// Sorts what CLI11 left over into operands and unknown flags.
Result<Words> operands_among(const Command& command, const Words& left_over) {
  Words operands;
  bool literal = false;
  for (const std::string& word : left_over) {
    if (!literal && word == "--") {
      literal = true;
    } else if (!literal && word.size() > 1 && word.front() == '-') {
      const std::string flag = word.substr(0, word.find('='));
      return fail(ErrorCode::usage,
                  "unknown flag " + quote(flag) +
                      (flag[1] == '-' ? nearest_hint(flag, option_names(command)) : ""));
    } else {
      operands.push_back(word);
      literal = literal || command.most_operands == kTakesCommandLine;
    }
  }
  if (operands.size() > command.most_operands) {
    return fail(ErrorCode::usage, "unexpected argument " + quote(operands[command.most_operands]));
  }
  return operands;
}

}  // namespace

Result<Flags> parse_command_line(const Command& command, const Words& words) {
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  parser.prefix_command(command.most_operands == kTakesCommandLine);
  std::vector<CLI::Option*> declared;
  declared.reserve(command.options.size());
  for (const Option& option : command.options) {
    declared.push_back(declare_option(parser, option));
  }
  Words pending = with_empty_values_apart(command, words);
  std::ranges::reverse(pending);
  try {
    parser.parse(pending);
  } catch (const CLI::ParseError& error) {
    return fail(ErrorCode::usage, error.what());
  }
  Flags flags{.words = words};
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const Option& option = command.options[i];
    if (declared[i]->count() == 0) {
      continue;
    }
    if (!option.refusal.empty()) {
      return fail(ErrorCode::unsupported,
                  long_name(option) + " is not supported: " + option.refusal);
    }
    Words values = option.value.empty() ? Words{} : declared[i]->results();
    if (option.occurs == Occurs::with_optional_value) {
      std::erase(values, "");
    } else if (option.occurs == Occurs::once && values.size() > 1) {
      return fail(ErrorCode::usage, long_name(option) + " is given more than once");
    }
    flags.given[long_name(option)] = std::move(values);
  }
  RINGTAIL_LET(operands, operands_among(command, parser.remaining()));
  flags.operands = std::move(operands);
  if (command.most_operands == kTakesCommandLine) {
    flags.operands = original_tail(command, words, flags.operands.size());
  }
  return flags;
}

std::string help_text(const std::string& program, const Command& command) {
  constexpr std::size_t kColumn = 30;
  const std::string invoked = command.name.empty() ? program : program + " " + command.name;
  std::string text = fmt::format("{}.\n\nUsage: {} [FLAGS]{}{}\n\nFlags:\n", command.summary,
                                 invoked, command.operands.empty() ? "" : " ", command.operands);
  for (const Option& option : command.options) {
    if (!option.refusal.empty()) {
      continue;
    }
    std::string left = (option.names.starts_with("--") ? "      " : "  ") + option_form(option);
    if (left.size() + 2 > kColumn) {
      text += std::exchange(left, "") + "\n";
    }
    text += fmt::format("{:<{}}{}\n", left, kColumn, option.help);
  }
  text += command.details.empty() ? "" : "\n" + command.details + "\n";
  text += command.examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n";
  for (const std::string& example : command.examples) {
    text += fmt::format("  {} {}\n", program, example);
  }
  return text;
}

Words option_names(const Command& command) {
  Words names;
  for (const Option& option : command.options) {
    if (option.refusal.empty()) {
      std::ranges::move(split_list(option.names), std::back_inserter(names));
    }
  }
  return names;
}

}  // namespace ringtail::cli
