#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ringtail::manual {

std::string trimmed(std::string_view text);

/// A manual page in the making. Every argument is plain text.
class Page {
 public:
  Page(const std::string& name, int section, const std::string& summary);

  void heading(const std::string& title) { request(".SH", title); }
  void subheading(const std::string& title) { request(".SS", title); }

  /// Fills paragraphs, and keeps indented lines as they are. `Quoted` words are bold.
  void prose(std::string_view text);
  void code(const std::vector<std::string>& lines);
  void item(const std::string& term, const std::string& meaning);

  /// Such as "ringtail(1)".
  void see_also(const std::vector<std::string>& pages);

  const std::string& path() const { return path_; }
  const std::string& roff() const { return roff_; }

 private:
  void request(const char* name, const std::string& argument);

  std::string path_;
  std::string roff_;
};

}  // namespace ringtail::manual
