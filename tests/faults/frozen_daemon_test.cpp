// The daemon is there, but does not answer.

#include <csignal>

#include "protocol/os/system.hpp"
#include "tests/faults/rig.hpp"

namespace ringtail::test {
namespace {

class FrozenDaemon : public FaultTest {
 protected:
  void freeze() {
    daemon().signal(SIGSTOP);
    ASSERT_TRUE(eventually([&] { return process_is_stopped(daemon().pid()); }));
  }

  /// Expects a program to reach main while the daemon is frozen, but not before `wait_ms`. The
  /// RegistrationTimeout tests show that it asks for no longer a wait.
  void expect_wait(const std::string& setting, std::uint64_t wait_ms) {
    const std::uint64_t start = monotonic_ns();
    FaultProgram program = launch({}, {setting});
    EXPECT_GE((monotonic_ns() - start) / 1'000'000, wait_ms);
    program.write(0, 10);
    program.finish();
    EXPECT_TRUE(process_is_stopped(daemon().pid()));
  }
};

TEST_F(FrozenDaemon, HoldsAProgramForAQuarterOfASecond) {
  freeze();
  expect_wait("RINGTAIL_REGISTER_TIMEOUT", 250);
}

TEST_F(FrozenDaemon, HoldsAProgramForAsLongAsItIsTold) {
  freeze();
  expect_wait("RINGTAIL_REGISTER_TIMEOUT=0.6s", 600);
}

TEST_F(FrozenDaemon, NeedNotHoldAProgramAtAll) {
  freeze();
  expect_wait("RINGTAIL_REGISTER_TIMEOUT=0", 0);
}

TEST_F(FrozenDaemon, TracesAndNamesAProgramThatWentOnWithoutIt) {
  const std::string trace = begin("late");
  freeze();
  FaultProgram program = launch({}, {"RINGTAIL_REGISTER_TIMEOUT=20"});
  program.write(0, 10);
  daemon().signal(SIGCONT);
  ASSERT_TRUE(eventually([&] { return !warnings().empty(); }));
  EXPECT_THAT(warnings(), testing::HasSubstr("its first events may be missing"));
  program.write(1, 10);
  ok({"stop"});
  EXPECT_TRUE(Audit(trace).has(1, 0, 10));
}

TEST_F(FrozenDaemon, NamesAProgramThatCameAndWentMeanwhile) {
  begin("missed");
  freeze();
  // Time enough for its thread to have sent its event types, however busy the machine is.
  FaultProgram program = launch({}, {"RINGTAIL_REGISTER_TIMEOUT=1500"});
  program.write(0, 10);
  program.finish();
  daemon().signal(SIGCONT);
  ASSERT_TRUE(eventually([&] { return !warnings().empty(); }));
  EXPECT_THAT(warnings(), testing::HasSubstr(std::to_string(pid_of(0)) + "): it ended before"));
}

RINGTAIL_ON_EVERY_RING(DaemonFrozenLater);

TEST_P(DaemonFrozenLater, HoldsUpNoWriterAndCountsTheLoss) {
  const std::string trace = begin("frozen", {"--subbuf-size", "4k", "--num-subbuf", "2"});
  FaultProgram program = launch();
  daemon().signal(SIGSTOP);
  program.write(0, 50'000);
  program.finish();
  daemon().signal(SIGCONT);
  const Loss lost = expect_accounted_for(trace).lost;
  EXPECT_GT(lost.total(), 0U);
  EXPECT_EQ(rings().overwrites ? lost.overwritten : lost.full, lost.total());
}

}  // namespace
}  // namespace ringtail::test
