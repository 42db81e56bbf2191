#include <algorithm>
#include <utility>

#include "apps/cli/manual/pages.hpp"
#include "protocol/wire/lines.hpp"

namespace ringtail::manual {
namespace {

using LineIterator = std::vector<std::string>::const_iterator;

/// Leaves `line` at the comment's last line.
std::string take_comment(LineIterator& line, LineIterator end) {
  std::string text;
  for (;; ++line) {
    const std::string inside = line->substr(std::min<std::size_t>(3, line->size()));
    text += inside.substr(0, inside.rfind(" */")) + "\n";
    if (line->ends_with("*/") || line + 1 == end) {
      return text;
    }
  }
}

/// How a public macro is called, or a constant's definition; nothing for any other directive.
/// Skips its further lines.
std::string take_directive(LineIterator& line, LineIterator end) {
  constexpr std::string_view kDefine = "#define ";
  const std::size_t name_end = line->find_first_of("( ", kDefine.size());
  const bool is_public =
      line->starts_with(kDefine) && name_end != std::string::npos && (*line)[name_end - 1] != '_';
  if (is_public && (*line)[name_end] == ' ') {
    return *line;
  }
  std::string call =
      is_public ? line->substr(kDefine.size(), line->find(')') + 1 - kDefine.size()) : "";
  while (line->ends_with('\\') && line + 1 != end) {
    ++line;
  }
  return call;
}

/// `shift` is how far a declaration's first line has moved, which its further lines follow.
std::string without_attributes(std::string line, std::size_t& shift) {
  constexpr std::string_view kBefore = "RINGTAIL_API ";
  if (!line.starts_with(' ')) {
    shift = line.starts_with(kBefore) ? kBefore.size() : 0;
  }
  line.erase(0, line.starts_with(' ') && line.find_first_not_of(' ') <= shift ? 0 : shift);
  for (const std::string_view other : {" RINGTAIL_NOTHROW", " RINGTAIL_ALIGNED_"}) {
    if (const std::size_t place = line.find(other); place != std::string::npos) {
      line.erase(place, other.size());
    }
  }
  if (constexpr std::string_view kEnum = "enum RINGTAIL_INT_SIZED_("; line.starts_with(kEnum)) {
    line.replace(line.find(')'), 1, "").replace(0, kEnum.size(), "enum ");
  }
  return line;
}

void add_header(Page& page, const std::string& text) {
  const std::vector<std::string> lines = lines_of(text);
  std::vector<std::string> code;
  std::size_t shift = 0;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (line->starts_with("/*")) {
      const std::string comment = take_comment(line, lines.end());
      // One that stands before a condition is about the header's own workings.
      if (line + 1 == lines.end() || !line[1].starts_with("#ifdef")) {
        page.code(std::exchange(code, {}));
        page.prose(comment);
      }
    } else if (line->starts_with('#')) {
      if (std::string call = take_directive(line, lines.end()); !call.empty()) {
        code.push_back(std::move(call));
      }
    } else if (line->empty()) {
      page.code(std::exchange(code, {}));
    } else if (*line != "extern \"C\" {" && *line != "}") {
      code.push_back(without_attributes(*line, shift));
    }
  }
  page.code(code);
}

}  // namespace

Page library_page(const std::string& name, const std::string& summary,
                  const std::vector<Header>& headers) {
  Page page(name, 3, summary);
  page.heading("SYNOPSIS");
  std::vector<std::string> includes;
  includes.reserve(headers.size());
  for (const Header& header : headers) {
    includes.push_back("#include <" + header.name + ">");
  }
  page.code(includes);
  page.code({"cc app.c $(pkg-config --cflags --libs " + name + ")"});
  page.heading("DESCRIPTION");
  for (const Header& header : headers) {
    page.subheading("<" + header.name + ">");
    add_header(page, header.text);
  }
  page.see_also({"ringtail(1)"});
  return page;
}

}  // namespace ringtail::manual
