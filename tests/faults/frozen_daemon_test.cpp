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

  /// Expects a program to reach main after `wait_ms`. A busy machine may delay any one start by
  /// more than the margin, but not all of them.
  void expect_wait(const std::string& setting, std::uint64_t wait_ms) {
    constexpr std::uint64_t kMarginMs = 200;
    std::uint64_t best_ms = UINT64_MAX;
    for (int attempt = 0; attempt < 15 && best_ms > wait_ms + kMarginMs; ++attempt) {
      const std::uint64_t start = monotonic_ns();
      FaultProgram program = launch({}, {setting});
      best_ms = std::min(best_ms, (monotonic_ns() - start) / 1'000'000);
      program.write(0, 10);
      program.finish();
    }
    EXPECT_GE(best_ms, wait_ms);
    EXPECT_LE(best_ms, wait_ms + kMarginMs);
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
