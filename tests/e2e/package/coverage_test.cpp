// No example of the manual goes untested, and no link leads nowhere.

#include <gtest/gtest.h>

#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

#include "protocol/os/file.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

std::set<std::string> blocks_that_cannot_run() {
  return {
      // These run the tests.
      code_block("README.md", "./dev test"),
      // A second build of the whole product.
      code_block("docs/installing.md", "cmake -S"),
      // tests/integration/postgresql.py runs it.
      code_block("docs/stock-programs.md", "--by sql"),
      // A diagram.
      code_block("docs/architecture.md", "drain thread"),
      // It needs a cluster, and `./dev integration fleet` does the same.
      code_block("docs/lake.md", "--spark"),
  };
}

std::set<std::string> blocks_that_tests_ask_for() {
  const std::string call = "code_block(";
  std::set<std::string> blocks;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(RINGTAIL_SOURCE_DIR "/tests")) {
    if (!entry.path().string().ends_with("_test.cpp") ||
        entry.path().filename() == "coverage_test.cpp") {
      continue;
    }
    const std::string source = read_file(entry.path()).value();
    for (std::size_t at = 0; (at = source.find(call, at)) != std::string::npos;) {
      at += call.size();
      std::string page;
      std::string phrase;
      char comma = 0;
      std::istringstream(source.substr(at)) >> std::quoted(page) >> comma >> std::quoted(phrase);
      blocks.insert(code_block(page, phrase));
    }
  }
  return blocks;
}

Lines manual_pages() {
  Lines pages{"README.md"};
  for (const auto& entry : std::filesystem::directory_iterator(RINGTAIL_SOURCE_DIR "/docs")) {
    if (entry.path().extension() == ".md") {
      pages.push_back("docs/" + entry.path().filename().string());
    }
  }
  return pages;
}

bool has_heading(const std::string& file, const std::string& anchor) {
  for (const std::string& line : split_lines(read_file(file).value())) {
    std::string slug;
    for (const unsigned char letter : line.substr(line.find(' ') + 1)) {
      if (letter == ' ' || letter == '-' || std::isalnum(letter) != 0) {
        slug += letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
      }
    }
    if (line.starts_with('#') && slug == anchor) {
      return true;
    }
  }
  return false;
}

TEST(Manual, EveryCodeBlockHasATestOrAReasonForNone) {
  const std::set<std::string> tested = blocks_that_tests_ask_for();
  const std::set<std::string> excused = blocks_that_cannot_run();
  for (const std::string& page : manual_pages()) {
    for (const CodeBlock& block : code_blocks(page)) {
      EXPECT_NE(tested.contains(block.text), excused.contains(block.text))
          << page << ":" << block.line << " must be either tested or excused:\n"
          << block.text;
    }
  }
}

TEST(Manual, EveryLinkLeadsToAFileAndAHeading) {
  for (const std::string& page : manual_pages()) {
    const std::filesystem::path file = RINGTAIL_SOURCE_DIR "/" + page;
    const std::string text = read_file(file).value();
    for (std::size_t at = 0; (at = text.find("](", at)) != std::string::npos;) {
      at += 2;
      const std::string link = text.substr(at, text.find(')', at) - at);
      const std::size_t mark = link.find('#');
      const auto target = mark == 0 ? file : file.parent_path() / link.substr(0, mark);
      EXPECT_TRUE(link.starts_with("https://") ||
                  (std::filesystem::exists(target) &&
                   (mark == std::string::npos || has_heading(target, link.substr(mark + 1)))))
          << page << " links to " << link;
    }
  }
}

}  // namespace
}  // namespace ringtail::test
