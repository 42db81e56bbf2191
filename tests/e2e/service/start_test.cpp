// Sessions that are loaded when the daemon starts.

#include <sys/stat.h>

#include <csignal>

#include "protocol/os/file.hpp"
#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Start, ALoadedSessionRecordsWaitingProgramsAndSurvivesAKill) {
  Tracing tracing;
  const Arguments load{"--load",
                       write_saved_session(tracing.path("saved"), "boot", tracing.path("trace"))};
  Process early = tracing.start_program({"core_program", "lines"});
  ASSERT_EQ(early.read_line(), "0");
  for (int life = 1; life <= 2; ++life) {
    tracing.start_daemon(load);
    ASSERT_TRUE(eventually([&] {
      return tracing.ok({"status", "boot"}).find("Programs: 1 running") != std::string::npos;
    }));
    // Once it has answered, it holds the rings, which keeps them through the kill.
    tracing.ok({"regenerate", "statedump", "--session", "boot"});
    EXPECT_EQ(tracing.run_program({"core_program", "flood", "0", "1", "10"}).status, 0);
    EXPECT_EQ(split_lines(tracing.ok({"list"})).size(), 1U);
    life == 1 ? tracing.kill_daemon() : static_cast<void>(tracing.stop_daemon());
  }
  EXPECT_EQ(event_count(tracing.path("trace")), 20U);

  tracing.start_daemon(load);
  EXPECT_THAT(tracing.ok({"list"}), HasSubstr("boot [active]"));
  EXPECT_THAT(tracing.stop_daemon().err, HasSubstr("holds another trace"));
  EXPECT_EQ(event_count(tracing.path("trace/ust")), 20U);
}

TEST(Start, ABadFileStopsAnExplicitLoadButNotAnAutomaticOne) {
  Tracing tracing;
  const std::string folder = tracing.home().auto_directory();
  write_saved_session(folder, "good", tracing.path("good"));
  write_saved_session(folder, "nowhere", "/proc/version/trace");
  ASSERT_EQ(::chmod(write_saved_session(folder, "open", tracing.path("open")).c_str(), 0666), 0);
  ASSERT_TRUE(replace_file(folder + "/bad.lttng", "<sessions>\n<session>\n</sessions>\n"));

  const Finished explicitly = tracing.run_program({product_program("ringtaild"), "-l", folder});
  EXPECT_EQ(explicitly.status, 1);
  EXPECT_THAT(explicitly.err, HasSubstr("bad.lttng:3"));

  tracing.start_daemon();
  EXPECT_THAT(split_lines(tracing.ok({"list"})), testing::ElementsAre(HasSubstr("good [active]")));
  EXPECT_THAT(tracing.stop_daemon().err,
              AllOf(HasSubstr("bad.lttng:3"), HasSubstr("session 'nowhere' is not loaded"),
                    HasSubstr("open.lttng' can be changed by another user")));
}

TEST_F(Machine, EachNameOfTheSystemsDaemonLoadsItsOwnFolder) {
  write_saved_session("/etc/ringtail/auto", "ours", "/run/ours");
  write_saved_session("/etc/lttng/sessions/auto", "theirs", "/run/theirs");
  const std::string carols = write_saved_session("/etc/ringtail/auto", "carols", "/run/carols");
  ASSERT_EQ(::chown(carols.c_str(), kCarol.uid, kCarol.gid), 0);
  start_daemon();
  EXPECT_EQ(ok(kRoot, {"list"}), "  ours [active]: /run/ours\n");
  daemon_->signal(SIGTERM);
  daemon_->wait();

  const auto list_through_sessiond = [&](const Arguments& flags) {
    daemon_.emplace(start(
        kRoot,
        Arguments{"/run/build/lib/ringtail/compat/bin/lttng-sessiond", "--group=project"} + flags));
    EXPECT_TRUE(eventually([] { return ::access("/run/lttng/lttng-sessiond.pid", F_OK) == 0; }));
    EXPECT_THAT(refused(kBob, {"--group=tracing", "list"}), HasSubstr("'project'"));
    std::string listed = ok(kRoot, {"list"});
    daemon_->signal(SIGTERM);
    EXPECT_EQ(daemon_->wait().status, 0);
    daemon_.reset();
    return listed;
  };
  EXPECT_EQ(list_through_sessiond({}), "  theirs [active]: /run/theirs\n");
  EXPECT_EQ(list_through_sessiond({"--load", carols}), "  carols [active]: /run/carols\n");
}

}  // namespace
}  // namespace ringtail::test
