// Which programs the system's daemon reaches.

#include <csignal>

#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

TEST_F(Machine, AProgramReportsToTheSystemsDaemonAndToItsUsers) {
  start_daemon();
  Process own_daemon = start_daemon_of(kCarol);
  const std::string systems = start_session(kAlice, "both");
  const std::string own = start_session(kCarol, "both");
  emit(kCarol, 7);
  emit(kBob, 100);
  ok(kAlice, {"destroy"});
  ok(kCarol, {"destroy"});
  EXPECT_EQ(event_count(systems), 107U);
  EXPECT_EQ(event_count(own), 7U);
  own_daemon.signal(SIGTERM);
  EXPECT_EQ(own_daemon.wait().status, 0);
}

TEST_F(Machine, AContainerNeedsOneDirectoryAndOutlivesTheDaemon) {
  const Arguments container{"unshare", "--map-root-user", "--mount",     "--net",
                            "--pid",   "--kill-child",    "--mount-proc"};
  if (const Finished tried = start(kCarol, container + Arguments{"true"}).wait();
      tried.status != 0) {
    GTEST_SKIP() << tried.err;
  }
  start_daemon();
  const std::string trace = start_session(kAlice, "guests");
  ok(kAlice, {"add-context", "-t", "vpid", "-t", "vuid"});
  Process guest = start_program(kCarol, container + Arguments{"sh", "-ec", R"(
      mount -n --bind -o ro /run/ringtail/programs /run/home
      mount -n -t tmpfs none /run/ringtail
      mkdir /run/ringtail/programs
      mount -n --move /run/home /run/ringtail/programs
      exec "$@")",
                                                              "sh"});
  emit(guest);
  daemon_->signal(SIGKILL);
  daemon_->wait();
  start_daemon();
  ASSERT_TRUE(eventually(
      [] { return ok(kAlice, {"status"}).find("Programs: 1 running") != std::string::npos; }));
  emit(guest);
  ok(kAlice, {"destroy"});
  EXPECT_EQ(bare_events(trace + "/ust/uid/61003"),
            Lines(2, "core:line: { vpid = 1, vuid = 0 }, { length = 4 }"));
}

}  // namespace
}  // namespace ringtail::test
