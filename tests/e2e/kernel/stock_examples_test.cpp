// The commands of the manual's page on programs that cannot be rebuilt.

#include <filesystem>

#include "tests/e2e/kernel/kernel_test.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

TEST_F(Uprobes, TheManualsRecordingsWork) {
  EXPECT_THAT(run_script(*this, code_block("docs/stock-programs.md", "--by module")),
              testing::ContainsRegex("python:import__find__load .*json.decoder"));
  EXPECT_THAT(run_script(*this, code_block("docs/stock-programs.md", "--by path")),
              testing::ContainsRegex("open .*/etc/passwd"));
}

TEST_F(Uprobes, TheManualsTriggerWorks) {
  Process python({"/usr/bin/python3", "-uc", "print(); input(); import colorsys; import nowhere"});
  python.read_line();
  run_script(*this, substituted(code_block("docs/stock-programs.md", "add-trigger"), "4242",
                                std::to_string(python.pid())));
  python.write_line("");
  python.wait();
  EXPECT_TRUE(eventually([&] {
    return ringtail({"view", "imports"}).out.find("module = \"colorsys\"") != std::string::npos;
  }));
}

}  // namespace
}  // namespace ringtail::test
