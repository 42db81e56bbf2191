// The daemon is killed, and another takes over.

#include <sys/stat.h>

#include <csignal>
#include <random>

#include "protocol/os/file.hpp"
#include "protocol/os/system.hpp"
#include "tests/faults/rig.hpp"

namespace ringtail::test {
namespace {

RINGTAIL_ON_EVERY_RING(DaemonKilled);

/// Reads a trace as it was left, with both readers, and gives its count of events.
std::uint64_t expect_readable_as_left(const Tracing& tracing, const std::string& trace) {
  const Finished counted = run({"babeltrace2", trace, "-c", "sink.utils.counter", "-p", "step=+0"},
                               {"BABELTRACE_TERM_COLOR=NEVER", "LD_PRELOAD"});
  EXPECT_EQ(counted.status, 0) << counted.err;
  EXPECT_THAT(counted.out, testing::HasSubstr(" 0 Discarded packet messages"));
  const std::uint64_t events = std::strtoull(counted.out.c_str(), nullptr, 10);
  const Finished viewed = tracing.ringtail({"view", trace});
  EXPECT_EQ(viewed.status, 0) << viewed.err;
  EXPECT_EQ(viewed.err.find("packet"), std::string::npos) << viewed.err;
  EXPECT_EQ(split_lines(viewed.out).size(), events);
  return events;
}

std::uint64_t bytes_in(const std::vector<std::string>& files) {
  std::uint64_t sum = 0;
  for (struct stat facts{}; const std::string& file : files) {
    sum += ::stat(file.c_str(), &facts) == 0 ? static_cast<std::uint64_t>(facts.st_size) : 0;
  }
  return sum;
}

TEST_P(DaemonKilled, UnderLoadLosesAndDoublesNothing) {
  const std::string trace =
      begin("load", {"--subbuf-size", "16k", "--num-subbuf", "2048", "--switch-timer", "1000"});
  FaultProgram first = launch();
  FaultProgram second = launch();
  first.flood(0, 3);
  first.flood(1, 1, 200);
  second.flood(2, 3);
  std::minstd_rand random(rings().name.size());
  for (std::uint64_t round = 0; round < soak_count(3, 100); ++round) {
    await_events(0, 1 + random() % 60);
    kill_daemon();
    await_events(2, 10);
    start_daemon();
    await_programs(2);
  }
  first.tell("halt");
  second.tell("halt");
  expect_complete(trace);
}

TEST_P(DaemonKilled, InTheMiddleOfALargePacketLeavesAReadableTrace) {
  std::minstd_rand random(rings().name.size());
  FaultProgram program = launch();
  for (std::uint64_t round = 0; round < soak_count(1, 10); ++round) {
    const bool splices = round % 2 == 1 && rings().name.starts_with("Discard");
    const std::string trace = begin("large" + std::to_string(round),
                                    {"--subbuf-size", "2M", "--num-subbuf", "4", "--switch-timer",
                                     "0", "--output", splices ? "splice" : "mmap"});
    program.write(round, 10);
    ok({"stop"});
    ok({"start"});
    const std::vector<std::string> files = stream_files(trace);
    // All is in the rings before the daemon sees any, so the test is free to catch it writing.
    daemon().signal(SIGSTOP);
    program.write(round, 300, 16000);
    const std::uint64_t fatal_size = bytes_in(files) + 1 + random() % (3 << 20);
    daemon().signal(SIGCONT);
    const std::uint64_t deadline_ns = monotonic_ns() + 200'000'000;
    while (bytes_in(files) < fatal_size && monotonic_ns() < deadline_ns) {
    }
    kill_daemon();
    EXPECT_GE(expect_readable_as_left(*this, trace), 10U);

    start_daemon();
    await_programs(1);
    ok({"destroy"});
    const Audit audit(trace);
    EXPECT_EQ(audit.warnings, "");
    EXPECT_TRUE(audit.has(round, 0, 310));
    run({"rm", "-r", trace});
  }
}

TEST_P(DaemonKilled, WhatDidNotFitMeanwhileIsCounted) {
  const std::string trace = begin("small", {"--subbuf-size", "4k", "--num-subbuf", "4"});
  FaultProgram program = launch();
  program.write(0, 50);
  kill_daemon();
  program.write(0, 5000);
  start_daemon();
  await_programs(1);
  program.write(0, 50);
  EXPECT_GT(expect_accounted_for(trace).lost.total(), 4000U);
}

using Restart = FaultTest;

TEST_F(Restart, RestoresEverySessionAsItWas) {
  begin("stopped", {"--subbuf-size", "64k"});
  ok({"enable-event", "other:*", "--filter", "size > 3", "--loglevel", "WARNING"});
  ok({"track", "--vpid", "1"});
  ok({"stop"});
  begin("destroyed");
  ok({"destroy"});
  begin("active");
  const auto describe = [&] {
    return ok({"list"}) + ok({"--json", "status", "stopped"}) + ok({"--json", "status"});
  };
  const std::string before = describe();
  kill_daemon();
  start_daemon();
  EXPECT_EQ(describe(), before);
  EXPECT_EQ(before.find("destroyed"), std::string::npos);
}

TEST_F(Restart, KeepsTheRingsAndNumbersOfASnapshotSession) {
  const std::string output = begin("flight", {}, {"--snapshot"});
  FaultProgram program = launch();
  program.write(0, 100);
  ok({"snapshot", "record"});
  kill_daemon();
  program.write(0, 100);
  start_daemon();
  await_programs(1);
  program.write(0, 100);
  ok({"snapshot", "record"});
  const Lines snapshots = list_directory(output).value();
  ASSERT_EQ(snapshots.size(), 2U);
  EXPECT_TRUE(snapshots[1].ends_with("-1")) << snapshots[1];
  EXPECT_TRUE(Audit(output + "/" + snapshots[0]).has(0, 0, 100));
  EXPECT_TRUE(Audit(output + "/" + snapshots[1]).has(0, 0, 300));
}

TEST_F(Restart, KeepsPerProcessBuffersAndTheCountsOfEndedProcesses) {
  const std::string trace = begin("own", {"--buffers-pid"});
  FaultProgram ended = launch();
  FaultProgram first = launch();
  FaultProgram second = launch();
  ended.write(0, 100);
  ended.finish();
  first.write(1, 100);
  // Until the daemon has let go of the ended one's rings, and has stored that.
  ASSERT_TRUE(eventually([&] {
    const std::string maps = "/proc/" + std::to_string(daemon().pid()) + "/maps";
    return split_lines(run({"grep", "ringtail-rings", maps}).out).size() == 2;
  }));
  ok({"stop"});
  ok({"start"});
  kill_daemon();
  first.write(1, 100);
  second.write(2, 100);
  start_daemon();
  await_programs(2);
  first.write(1, 100);
  expect_complete(trace);
  EXPECT_EQ(list_directory(trace + "/ust/pid").value().size(), 3U);
}

TEST_F(Restart, GoesOnRoundARingOfTraceFiles) {
  const std::string trace =
      begin("files", {"--buffer-allocation", "per-thread", "--subbuf-size", "4k", "--num-subbuf",
                      "4096", "--tracefile-size", "16k", "--tracefile-count", "3"});
  FaultProgram program = launch();
  program.flood(0, 10, 200);
  std::minstd_rand random(4);
  for (std::uint64_t round = 0; round < soak_count(5, 100); ++round) {
    await_events(0, 1 + random() % 200);
    kill_daemon();
    if (!stream_files(trace).empty()) {
      expect_readable_as_left(*this, trace);
    }
    start_daemon();
    await_programs(1);
  }
  await_events(0, 300);
  program.tell("halt");
  ok({"stop"});
  const Counts stopped = counts();
  EXPECT_EQ(stream_files(trace).size(), 3U);
  EXPECT_EQ(stopped.recorded + stopped.lost.overwritten, written(0));
  EXPECT_TRUE(Audit(trace).has(0, stopped.lost.overwritten, written(0)));
}

TEST_F(Restart, OverwritesNoTraceFileAfterTheFirstWasTakenAway) {
  const std::string trace = begin("moved", {"--buffer-allocation", "per-thread", "--subbuf-size",
                                            "4k", "--num-subbuf", "64", "--tracefile-size", "16k"});
  FaultProgram program = launch();
  program.write(0, 200, 200);
  ok({"stop"});
  ok({"start"});
  kill_daemon();
  const std::string first = stream_files(trace).at(0);
  ASSERT_EQ(::rename(first.c_str(), path("away").c_str()), 0);
  start_daemon();
  await_programs(1);
  program.write(0, 200, 200);
  ok({"stop"});
  ASSERT_EQ(::rename(path("away").c_str(), first.c_str()), 0);
  EXPECT_TRUE(Audit(trace).has(0, 0, 400));
}

TEST_F(Restart, TakesBackTheRingsOfAPausedProgramWhenItRunsAgain) {
  const std::string trace = begin("late");
  FaultProgram paused = launch();
  kill_daemon();
  paused.write(0, 100);
  paused.pause();
  start_daemon();
  FaultProgram newcomer = launch();
  newcomer.write(1, 100);
  EXPECT_THAT(warnings(), testing::HasSubstr("no program has returned 1 of its buffers"));
  paused.resume();
  await_programs(2);
  paused.write(0, 100);
  newcomer.write(1, 100);
  expect_complete(trace);
}

TEST_F(Restart, WritesRingsThatAreReturnedAfterStop) {
  const std::string trace = begin("stopped");
  FaultProgram paused = launch();
  kill_daemon();
  paused.write(0, 100);
  paused.pause();
  start_daemon();
  const std::string said = ringtail({"stop"}).err;
  EXPECT_THAT(said, testing::HasSubstr("no program has returned"));
  EXPECT_THAT(said, testing::HasSubstr("has run since the daemon restarted"));
  paused.resume();
  ASSERT_TRUE(eventually([&] { return counts().recorded == 100; }));
  EXPECT_TRUE(Audit(trace).has(0, 0, 100));
}

TEST_F(Restart, SaysSoWhenRingsWentWithTheirProgram) {
  const std::string trace = begin("gone");
  FaultProgram program = launch();
  program.write(0, 100);
  ASSERT_TRUE(eventually([&] { return counts().recorded == 100; }));
  kill_daemon();
  program.write(0, 100);
  program.finish();
  start_daemon();
  launch().write(1, 100);
  EXPECT_THAT(ringtail({"destroy"}).err, testing::HasSubstr("no program has returned"));
  const Audit audit(trace);
  EXPECT_TRUE(audit.has(0, 0, 100));
  EXPECT_TRUE(audit.has(1, 0, 100));
}

TEST_F(Restart, IsMadeByRecordWhileItsCommandRuns) {
  FaultProgram program = launch({}, {}, {"record", "--output", path("recorded"), "--"});
  program.write(0, 100);
  kill_daemon();
  program.write(0, 100);
  ASSERT_TRUE(eventually([&] {
    return daemon_pid() && ok({"list", "--userspace"}).find("fault:tick") != std::string::npos;
  }));
  program.write(0, 100);
  const Finished finished = program.process.wait();
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, testing::HasSubstr("a new one has taken over"));
  EXPECT_THAT(finished.err, testing::HasSubstr("Recorded 300 events"));
  EXPECT_TRUE(Audit(path("recorded")).has(0, 0, 300));
}

TEST_F(Restart, LeavesRecordNamingATraceThatItsCountsLeaveOut) {
  FaultProgram program = launch({}, {}, {"record", "--output", path("recorded"), "--"});
  program.write(0, 100);
  ASSERT_TRUE(eventually(
      [&] { return split_lines(ringtail({"view", path("recorded")}).out).size() == 100; }));
  kill_daemon();
  const Finished finished = program.process.wait();
  EXPECT_THAT(finished.err, testing::HasSubstr("The trace is in " + path("recorded")));
  EXPECT_EQ(finished.err.find("No instrumented program ran"), std::string::npos);
}

}  // namespace
}  // namespace ringtail::test
