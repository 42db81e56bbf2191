// `why` finds the cause that was planted in a real program.

#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "protocol/os/file.hpp"
#include "tests/e2e/kernel/kernel_test.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

using Planted = Kernel;

TEST_F(Planted, TheManualsExamplesWork) {
  ASSERT_TRUE(replace_file(path("service"),
                           "#!/bin/sh\nexec " + test_program("why_planted") + " convoy .\n", 0755));
  EXPECT_THAT(run_script(*this, code_block("docs/why.md", "./service")),
              testing::HasSubstr("woken by writer"));
  EXPECT_THAT(run_script(*this, code_block("docs/why.md", "causes.json")),
              testing::HasSubstr("{ id = 20 }"));
  EXPECT_EQ(nlohmann::json::parse(read_file(path("causes.json")).value())["spans"].size(), 20);
}

}  // namespace
}  // namespace ringtail::test
