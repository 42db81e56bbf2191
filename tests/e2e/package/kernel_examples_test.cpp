// The commands of the manual's page on the kernel.

#include "protocol/os/file.hpp"
#include "tests/e2e/kernel/kernel_test.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

TEST_F(Kernel, TheManualsExamplesWork) {
  ASSERT_TRUE(replace_file(path("app"), "#!/bin/sh\nexec sleep 0.01\n", 0755));
  EXPECT_THAT(run_script(*this, code_block("docs/kernel.md", "ringtail record")),
              testing::HasSubstr("clock_nanosleep"));
  EXPECT_THAT(ok({"view"}), testing::HasSubstr("sched_process_exit"));

  Process shell({"sh", "-c", "echo; read -r go; cat \"$0\"", path("app")});
  shell.read_line();
  run_script(*this, substituted(code_block("docs/kernel.md", "ringtail track"), "4242",
                                std::to_string(shell.pid())));
  shell.wait();
  ok({"stop", "slow"});
  const Lines events = split_lines(ok({"view", "slow"}));
  const auto has = [](const char* name, const char* text) {
    return testing::Contains(testing::AllOf(testing::HasSubstr(name), testing::HasSubstr(text)));
  };
  EXPECT_THAT(events, has("lttng_statedump_process_state", "\"sh\""));
  EXPECT_THAT(events, has("syscall_entry_read", "procname = \"cat\" }, { fd = 3"));
  EXPECT_THAT(events, testing::Not(has("syscall_entry_write", "fd = 1")));
}

}  // namespace
}  // namespace ringtail::test
