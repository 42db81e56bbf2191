#include "apps/cli/manual/roff.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "protocol/wire/lines.hpp"

namespace ringtail::manual {
namespace {

/// So that no character is taken for markup or replaced by a typographer's.
std::string escaped(std::string_view text) {
  static const std::map<char, const char*> kNames{{'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"},
                                                  {'"', "\\(dq"}, {'~', "\\(ti"}, {'^', "\\(ha"},
                                                  {'`', "\\(ga"}};
  std::string result = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    result += kNames.contains(letter) ? kNames.at(letter) : std::string(1, letter);
  }
  return result;
}

/// `is_bold` carries over from one line to the next.
std::string with_quoted_in_bold(std::string_view text, bool& is_bold) {
  std::string result;
  for (std::size_t mark = 0; (mark = text.find('`')) != std::string_view::npos;) {
    is_bold = !is_bold;
    result += escaped(text.substr(0, mark)) + (is_bold ? "\\fB" : "\\fR");
    text.remove_prefix(mark + 1);
  }
  return result + escaped(text);
}

}  // namespace

std::string trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

Page::Page(const std::string& name, int section, const std::string& summary)
    : path_("man" + std::to_string(section) + "/" + name + "." + std::to_string(section)) {
  std::string title = name;
  std::ranges::transform(title, title.begin(), [](unsigned char c) { return std::toupper(c); });
  roff_ = ".TH " + escaped(title) + " " + std::to_string(section) +
          " \"\" \"Ringtail " RINGTAIL_VERSION_TEXT "\" \"Ringtail Manual\"\n.nh\n.ad l\n";
  heading("NAME");
  roff_ += escaped(name + " - " + summary) + "\n";
}

void Page::request(const char* name, const std::string& argument) {
  roff_ += name + (" \"" + escaped(argument)) + "\"\n";
}

void Page::prose(std::string_view text) {
  std::vector<std::string> indented;
  bool in_paragraph = false;
  bool is_bold = false;
  for (const std::string& line : lines_of(text)) {
    if (line.starts_with(' ')) {
      indented.push_back(line.substr(line.starts_with("  ") ? 2 : 1));
    } else {
      code(std::exchange(indented, {}));
    }
    const bool is_filled = !line.empty() && indented.empty();
    roff_ += is_filled && !in_paragraph ? ".PP\n" : "";
    roff_ += is_filled ? with_quoted_in_bold(line, is_bold) + "\n" : "";
    in_paragraph = is_filled;
  }
  code(indented);
}

void Page::code(const std::vector<std::string>& lines) {
  if (lines.empty()) {
    return;
  }
  roff_ += ".PP\n.RS 2\n.nf\n";
  for (const std::string& line : lines) {
    roff_ += escaped(line) + "\n";
  }
  roff_ += ".fi\n.RE\n";
}

void Page::item(const std::string& term, const std::string& meaning) {
  bool is_bold = false;
  roff_ += ".TP\n\\fB" + escaped(term) + "\\fR\n" + with_quoted_in_bold(meaning, is_bold) + "\n";
}

void Page::see_also(const std::vector<std::string>& pages) {
  heading("SEE ALSO");
  for (const std::string& page : pages) {
    const std::size_t section = page.find('(');
    roff_ += ".BR " + escaped(page.substr(0, section)) + " " + page.substr(section) +
             (&page == &pages.back() ? "\n" : ",\n");
  }
}

}  // namespace ringtail::manual
