// Flame graphs of real programs.

#include <gmock/gmock.h>

#include <filesystem>

#include "protocol/os/file.hpp"
#include "tests/e2e/kernel/kernel_test.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

using Flames = Kernel;

TEST_F(Flames, TheManualsExamplesShowTheFunctionsAlsoWithoutTheProgram) {
  std::filesystem::copy_file(test_program("why_planted"), path("planted"));
  ASSERT_TRUE(
      replace_file(path("service"), "#!/bin/sh\n./planted hot . && ./planted sleep .\n", 0755));
  run_script(*this, code_block("docs/stacks.md", "record --why"));
  EXPECT_THAT(read_file(path("ringtail-running.svg")).value(),
              testing::HasSubstr(">checksum</text>"));
  std::filesystem::remove(path("planted"));
  EXPECT_THAT(
      run_script(*this, substituted(code_block("docs/stacks.md", "--folded"), "web:", "app:")),
      testing::ContainsRegex(
          "\nplanted;_start;[^\n]*;back_off;[^\n]*;\\[clock_nanosleep] [0-9]{8,}\n"));
  EXPECT_THAT(read_file(path("ringtail-blocked.svg")).value(),
              testing::HasSubstr(">back_off</text>"));
}

}  // namespace
}  // namespace ringtail::test
