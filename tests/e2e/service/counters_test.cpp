#include "protocol/os/file.hpp"
#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

TEST_F(Machine, ACounterThatAUserCannotCountIsRefused) {
  if (std::stoi(read_file("/proc/sys/kernel/perf_event_paranoid").value_or("0")) < 2) {
    GTEST_SKIP() << "on this machine any user may count what happens in the kernel";
  }
  // In root's daemon, which could count it, and in the user's own.
  start_daemon();
  const Process own = start_daemon_of(kCarol);
  for (const User& user : {kAlice, kCarol}) {
    start_session(user, "counted");
    for (const std::string counter : {"context-switches", "cs", "cpu-migrations", "migrations"}) {
      EXPECT_THAT(refused(user, {"add-context", "-t", "perf:thread:" + counter}),
                  testing::HasSubstr(counter + "' counts what happens in the kernel"));
    }
    ok(user, {"destroy"});
  }
}

}  // namespace
}  // namespace ringtail::test
