#include "apps/flags/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "protocol/wire/lines.hpp"

namespace ringtail {
namespace {

constexpr std::size_t kHelpWidth = 100;

/// Lines that begin at `column`, with `lead` before the first.
std::string wrapped(std::string lead, std::size_t column, std::string_view text) {
  const std::size_t room = kHelpWidth - column;
  std::string lines;
  do {
    const std::size_t end =
        std::min(text.size() > room ? text.rfind(' ', room) : text.size(), text.size());
    lines += fmt::format("{:<{}}{}\n", std::exchange(lead, ""), column, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  } while (!text.empty());
  return lines;
}

}  // namespace

std::string help_text(const std::string& program, const Syntax& syntax) {
  std::string text = fmt::format("{}.\n\nUsage: {}{} [FLAGS]{}\n{}", syntax.summary, program,
                                 syntax.name.empty() ? "" : " " + syntax.name,
                                 syntax.operands.empty() ? "" : " " + syntax.operands,
                                 syntax.details.empty() ? "" : "\n");
  for (const std::string& line : lines_of(syntax.details)) {
    text += line.empty() || line.starts_with(' ') ? line + "\n" : wrapped("", 0, line);
  }
  text += "\nFlags:\n";
  for (const Flag& flag : syntax.flags) {
    if (!flag.refusal.empty()) {
      continue;
    }
    std::string form = (flag.names.starts_with("--") ? "      " : "  ") + flag.form();
    if (form.size() + 2 > kHelpColumn) {
      text += std::exchange(form, "") + "\n";
    }
    text += wrapped(form, kHelpColumn, flag.help);
  }
  text += syntax.examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n";
  for (const std::string& example : syntax.examples) {
    text += fmt::format("  {} {}\n", program, example);
  }
  return text;
}

Words flag_names(const Syntax& syntax) {
  Words names;
  for (const Flag& flag : syntax.flags) {
    if (flag.refusal.empty()) {
      std::ranges::move(flag.spellings(), std::back_inserter(names));
    }
  }
  return names;
}

}  // namespace ringtail
