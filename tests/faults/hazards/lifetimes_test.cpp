// Threads and processes that sleep, crowd in, or end.

#include "protocol/os/file.hpp"
#include "tests/faults/hazards/hazard.hpp"

namespace ringtail::test {
namespace {

std::size_t open_descriptors(pid_t pid) {
  return list_directory("/proc/" + std::to_string(pid) + "/fd").value().size();
}

bool maps_rings(pid_t pid) {
  return content_of("/proc/" + std::to_string(pid) + "/maps").find("ringtail-rings") !=
         std::string::npos;
}

TEST_P(HazardOnRings, TheEventOfAThreadThatSleepsForEverReachesTheDisk) {
  const std::string trace = start_recording({"--switch-timer=20000"});
  const Process program = start_steps({"sleeper", "wait"});
  ASSERT_TRUE(eventually([&] { return session_status().channels.at(0).counts.recorded == 1; }));
  expect_ticks(bare_events(trace), {{1, 1}});
  expect_ticks(finish(), {{1, 1}});
}

TEST_P(HazardOnRings, ShortLivedThreadsLeaveNothingBehind) {
  const int count = scaled(300, 10'000);
  start_recording({"--thread-rings=2"});
  Process program = start_steps({"threads=20", "wait", step("threads", count), "wait"});
  const long before = process_figure(program.pid(), "RssAnon");
  resume(program);
  if (!kSanitized) {
    EXPECT_LE(process_figure(program.pid(), "RssAnon") - before, 16) << "KiB";
  }
  expect_ticks(finish(), {{1, 20 + count}});
}

TEST_P(HazardOnRings, ShortLivedProcessesLeaveNothingBehind) {
  const int count = scaled(30, 1000);
  start_recording();
  Process program = start_steps({"processes=10", "wait", step("processes", count), "wait"});
  ASSERT_TRUE(eventually([&] { return daemon_info().programs == 1; }));
  const std::uint64_t actors = daemon_info().actors;
  const std::size_t descriptors = open_descriptors(daemon().pid());
  const long memory = process_figure(daemon().pid(), "RssAnon");
  resume(program);
  EXPECT_TRUE(eventually([&] { return daemon_info().actors <= actors; }));
  EXPECT_TRUE(eventually([&] { return open_descriptors(daemon().pid()) <= descriptors; }));
  if (!kSanitized) {
    EXPECT_LE(process_figure(daemon().pid(), "RssAnon") - memory, 1024) << "KiB";
  }
  expect_ticks(finish(), {{1, 10 + count}});
}

TEST_P(HazardOnRings, TheBuffersOfEndedProcessesAreFreed) {
  const int count = scaled(10, 1000);
  start_recording({"--buffers-pid"});
  const std::uint64_t actors = daemon_info().actors;
  const std::size_t descriptors = open_descriptors(daemon().pid());
  run_steps({step("processes", count)});
  EXPECT_TRUE(eventually([&] { return !maps_rings(daemon().pid()); }));
  EXPECT_TRUE(eventually([&] { return daemon_info().actors <= actors; }));
  EXPECT_TRUE(eventually([&] { return open_descriptors(daemon().pid()) <= descriptors; }));
  expect_ticks(finish(), {{1, count}});
}

TEST_P(HazardOnRings, AProgramEndsAfterItsMainThreadCallsPthreadExit) {
  start_recording({"--buffers-pid"});
  run_steps({"ticks=10", "leave=90"});
  expect_ticks(finish(), {{0, 100}});
}

TEST_P(HazardOnRings, AChildOfVforkIsRecordedOrCountedButNeverTakenForItsParent) {
  const std::string shared = start_session("shared", "hazard:*", ring_flags_);
  start_recording({"--buffers-pid"});
  run_steps({"ticks=1", "vfork", "ticks=1", "vfork"});
  expect_ticks(finish({.no_ring = 2}), {{0, 2}});
  ok({"stop", "shared"});
  expect_ticks(bare_events(shared), {{0, 2}, {1, 2}});
}

TEST_F(Hazard, AStateCallbackHasAUsualThreadsStack) {
  start_daemon();
  Process program = start_steps({"deep-state", "wait"});
  start_recording();
  expect_success(program.wait());
  expect_ticks(finish(), {{1, 1}});
}

TEST_F(Hazard, TheLibrarysThreadDoesNotFollowTheProgramIntoRealTime) {
  Process program = start_program({"hazard_program", "wait", "real-time", "wait"});
  const auto scheduling = [&] {
    const auto tasks = list_directory("/proc/" + std::to_string(program.pid()) + "/task").value();
    EXPECT_EQ(tasks.size(), 2U);
    const pid_t ours = std::stoi(tasks.at(std::stoi(tasks.at(0)) == program.pid() ? 1 : 0));
    cpu_set_t cpus;
    ::sched_getaffinity(ours, sizeof cpus, &cpus);
    return std::pair(::sched_getscheduler(ours), CPU_COUNT(&cpus));
  };
  ASSERT_EQ(program.read_line(), "ready");
  const auto before = scheduling();
  program.write_line("");
  if (!program.read_line()) {
    const Finished refused = program.wait();
    ASSERT_EQ(refused.status, kNotPermitted);
    GTEST_SKIP() << refused.err;
  }
  EXPECT_EQ(scheduling(), before);
}

TEST_P(HazardOnRings, ThreadsBeyondTheThreadRingsAreCounted) {
  start_recording({"--thread-rings=6"});
  run_steps({"crowd=20", "ticks=1"});
  const std::uint64_t left_out = uses_thread_rings() ? 14 : 0;
  const Lines events = finish({.no_ring = left_out});
  ASSERT_EQ(events.size(), 21 - left_out);
  EXPECT_EQ(events.back(), "hazard:tick: { writer = 0, n = 0 }");
}

}  // namespace
}  // namespace ringtail::test
