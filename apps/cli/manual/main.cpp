// Writes manual pages below a folder, as part of the build.
//
//   ringtail_manual FOLDER commands
//   ringtail_manual FOLDER daemon NAME HELP_FILE
//   ringtail_manual FOLDER library NAME SUMMARY HEADER...

#include <cstdio>

#include "apps/cli/front_end/front_end.hpp"
#include "apps/cli/manual/pages.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::manual {
namespace {

Result<std::vector<Page>> make_pages(const Words& words) {
  if (words.size() == 2 && words[1] == "commands") {
    return command_pages(cli::ringtail_front_end());
  }
  if (words.size() == 4 && words[1] == "daemon") {
    RINGTAIL_LET(help, read_file(words[3]));
    return std::vector{daemon_page(words[2], help)};
  }
  if (words.size() < 5 || words[1] != "library") {
    return fail(ErrorCode::usage, "the arguments are not understood");
  }
  std::vector<Header> headers;
  for (auto path = words.begin() + 4; path != words.end(); ++path) {
    RINGTAIL_LET(text, read_file(*path));
    headers.push_back({"ringtail" + path->substr(path->rfind('/')), text});
  }
  return std::vector{library_page(words[2], words[3], headers)};
}

Result<> write_pages(const Words& words) {
  RINGTAIL_LET(pages, make_pages(words));
  for (const Page& page : pages) {
    const std::string path = words[0] + "/" + page.path();
    RINGTAIL_TRY(make_directories(path.substr(0, path.rfind('/')), 0755));
    RINGTAIL_TRY(replace_file(path, page.roff(), 0644));
  }
  return {};
}

}  // namespace
}  // namespace ringtail::manual

int main(int argc, char** argv) {
  const ringtail::Result<> written = ringtail::manual::write_pages({argv + 1, argv + argc});
  if (!written) {
    std::fprintf(stderr, "ringtail_manual: %s\n", written.error().message.c_str());
  }
  return written ? 0 : 1;
}
