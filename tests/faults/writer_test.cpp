// A writer is killed or paused in the middle of an event.

#include "protocol/os/system.hpp"
#include "tests/faults/rig.hpp"

namespace ringtail::test {
namespace {

RINGTAIL_ON_EVERY_RING(WriterFault);

TEST_P(WriterFault, KilledWritersLeaveEveryCommittedEventAndCostOthersNothing) {
  constexpr std::uint64_t kSeed = 4;
  const std::uint64_t kills = soak_count(40, 1000);
  // Small sub-buffers, so that some die while opening one.
  const std::string trace = begin("kills", {"--subbuf-size", "16k", "--num-subbuf", "2048"});
  FaultProgram survivor = launch();
  survivor.flood(0, 5);
  FaultProgram killer = launch();
  for (std::uint64_t done = 0; done < kills; done += 20) {
    ASSERT_EQ(killer.tell("kill-writers", {1 + done, 20, kSeed + done}), 20U);
  }
  await_events(0, 10);
  survivor.finish();
  ok({"stop"});

  const Audit audit(trace);
  EXPECT_EQ(audit.warnings, "");
  EXPECT_TRUE(audit.has(0, 0, written(0)));
  std::uint64_t cut_short = 0;
  for (std::uint64_t writer = 1; writer <= kills; ++writer) {
    // It may have died after its commit and before it counted the event.
    if (!audit.has(writer, 0, written(writer) + 1)) {
      EXPECT_TRUE(audit.has(writer, 0, written(writer)));
    }
    cut_short += written(writer) <= 2000 ? 1 : 0;
  }
  EXPECT_GT(cut_short, 0U) << "no writer died while it was writing";
  EXPECT_EQ(counts().recorded, audit.events);
  EXPECT_EQ(counts().lost.total(), 0U);
  ok({"destroy"});
}

TEST_P(WriterFault, PausedWriterCostsOthersNothingAndCatchesUp) {
  // The other writer goes round these rings many times while the first is paused. It waits for the
  // daemon after each part, so only the paused one could make it lose anything.
  const std::string trace =
      begin("pauses", {"--subbuf-size", "16k", "--num-subbuf", "16", "--switch-timer", "2000"});
  FaultProgram paused = launch();
  FaultProgram other = launch();
  const auto drained = [&] { return counts().buffered == 0; };
  for (std::uint64_t round = 1; round <= soak_count(2, 100); ++round) {
    paused.flood(round, 500, 8, 1000);
    ASSERT_TRUE(eventually([&] { return written(round) > 0; }));
    paused.pause();
    for (int part = 0; part < 3; ++part) {
      other.write(0, 100, 1000);
      ASSERT_TRUE(eventually(drained));
    }
    paused.resume();
    ASSERT_TRUE(eventually([&] { return written(round) == 1000; }));
    paused.tell("halt");
  }
  expect_complete(trace);
}

using PausedPrograms = FaultTest;

TEST_F(PausedPrograms, DoNotHoldUpCommands) {
  begin("first");
  std::vector<FaultProgram> programs;
  programs.reserve(12);
  for (int count = 0; count < 12; ++count) {
    programs.push_back(launch());
  }
  // They never run again, so a command that waited for them would not return.
  for (const FaultProgram& program : programs) {
    program.pause();
  }
  for (const Arguments& command : std::vector<Arguments>{{"disable-event", "fault:*"},
                                                         {"status"},
                                                         {"list", "--userspace"},
                                                         {"stop"},
                                                         {"enable-event", "fault:*"}}) {
    ok(command);
  }
  const Finished started = ringtail({"start"});
  EXPECT_EQ(started.status, 0);
  for (const FaultProgram& program : programs) {
    EXPECT_THAT(started.err, testing::HasSubstr("(pid " + std::to_string(program.process.pid()) +
                                                ") is paused"));
  }
}

TEST_F(PausedPrograms, AreNamedAndJoinASessionWhenTheyRunAgain) {
  FaultProgram program = launch();
  program.pause();
  ok({"create", "late", "--output", path("late")});
  ok({"enable-event", "fault:*"});
  ok({"add-context", "--type", "vpid"});
  EXPECT_THAT(ringtail({"start"}).err,
              testing::HasSubstr("(pid " + std::to_string(program.process.pid()) + ") is paused"));
  program.resume();
  ASSERT_TRUE(eventually([&] {
    program.write(0, 1);
    return counts().buffered + counts().recorded > 0;
  }));
  program.write(1, 100);
  program.pause();
  ok({"destroy"});
  EXPECT_TRUE(Audit(path("late")).has(1, 0, 100));
  program.resume();
  program.write(1, 100);
  program.finish();
}

}  // namespace
}  // namespace ringtail::test
