// How the scheduler's events divide a span's time.

#include <random>

#include "tests/e2e/why/scheduler_trace.hpp"

namespace ringtail::test {
namespace {

using ThreadStates = SchedulerTraceTest;

TEST_F(ThreadStates, DivideASpanIntoRunningRunnableSleepingAndDisk) {
  kernel.runs(0, kFirstThread);
  kernel.sleeps(3 * kMs, kFirstThread);
  kernel.wakes(13 * kMs, kSecondThread, kFirstThread);
  kernel.waited(14 * kMs, kFirstThread, 3 * kMs, "futex");
  kernel.runs(17 * kMs, kFirstThread);
  kernel.switches(18 * kMs, kFirstThread, preempted, kOtherProcess);
  kernel.switches(20 * kMs, kOtherProcess, asleep, kFirstThread);
  kernel.switches(21 * kMs, kFirstThread, for_disk, kIdle);
  kernel.wakes(28 * kMs, kOtherProcess, kFirstThread, true);
  kernel.runs(28 * kMs, kFirstThread);
  trace.span("web:get", kMs, 30 * kMs);
  const nlohmann::json span = slowest();
  EXPECT_THAT(parts(span), ElementsAre(6, 6, 17, 0));
  expect_members(span, R"({"name":"web:get","fields":"url = \"/\"","disk_ns":7000000})");
  expect_members(span["waits"][0], R"({"duration_ns":10000000,"state":"sleeping","call":"futex"})");
  EXPECT_EQ(span["waits"][0]["woken_by"]["tid"], kSecondThread.tid);
  expect_members(span["waits"][1], R"({"state":"disk","call":null,"woken_by":null})");
  EXPECT_EQ(span["cpu_wait"]["behind"]["name"], "other");
}

TEST_F(ThreadStates, AreUnknownBeforeAThreadsFirstSwitch) {
  kernel.waits(5 * kMs, 8 * kMs, kFirstThread, "read", kIdle);
  trace.span("web:get", kMs, 10 * kMs);
  EXPECT_THAT(parts(slowest()), ElementsAre(2, 0, 3, 4));
}

TEST_F(ThreadStates, AWaitThatBeganBeforeASnapshotIsKnownFromItsEnd) {
  kernel.stream(0).lose_packets(3);
  kernel.wakes(50 * kMs, kSecondThread, kFirstThread);
  kernel.waited(52 * kMs, kFirstThread, 10 * kMs, "futex");
  kernel.runs(52 * kMs, kFirstThread);
  trace.end("web:get", 7 * kMs, 53 * kMs);
  const nlohmann::json span = slowest();
  EXPECT_THAT(parts(span), ElementsAre(1, 2, 40, 3));
  EXPECT_EQ(span["waits"][0]["woken_by"]["tid"], kSecondThread.tid);
}

TEST_F(ThreadStates, AreUnknownFromALossUntilTheNextSwitchUnlessAnotherCpuRanTheThread) {
  kernel.runs(0, kFirstThread);
  kernel.sleeps(2 * kMs, kFirstThread);
  kernel.wakes(12 * kMs, kIdle, kFirstThread, true);
  kernel.runs(13 * kMs, kFirstThread);
  trace.span("web:get", kMs, 30 * kMs);
  kernel.cpu = 1;
  kernel.runs(4 * kMs, kOtherProcess);
  kernel.lose_until(9 * kMs);
  kernel.sleeps(15 * kMs, kOtherProcess);
  kernel.lose_until(25 * kMs);
  EXPECT_THAT(parts(slowest()), ElementsAre(18, 1, 2, 8));
  EXPECT_THAT(ok({"why", both()}), HasSubstr("8.00 ms  unknown                 events were lost"));
}

TEST_F(ThreadStates, AreUnknownWhileAnotherCpusRingHasWrapped) {
  kernel.runs(0, kFirstThread);
  kernel.waits(2 * kMs, 6 * kMs, kFirstThread, "read", kIdle);
  kernel.waits(10 * kMs, 15 * kMs, kFirstThread, "read", kIdle);
  kernel.cpu = 1;
  kernel.stream(1).lose_packets(3);
  kernel.runs(8 * kMs, kOtherProcess);
  trace.span("web:get", kMs, 20 * kMs);
  EXPECT_THAT(parts(slowest()), ElementsAre(10, 0, 5, 4));
}

TEST_F(ThreadStates, AreUnknownWhereTheEventsDoNotFit) {
  kernel.runs(0, kFirstThread);
  kernel.runs(4 * kMs, kOtherProcess);  // The first thread has left unseen.
  kernel.switches(6 * kMs, kOtherProcess, asleep, kFirstThread);
  kernel.sleeps(7 * kMs, kFirstThread);
  kernel.sleeps(9 * kMs, kFirstThread);  // And has come back unseen.
  kernel.wakes(10 * kMs, kIdle, kFirstThread, true);
  kernel.runs(10 * kMs, kFirstThread);
  trace.span("web:get", kMs, 12 * kMs);
  EXPECT_THAT(parts(slowest()), ElementsAre(3, 0, 1, 7));
}

TEST_F(ThreadStates, AThreadThatIsWokenOnItsWayToSleepOnlyWaitsForACpu) {
  kernel.runs(0, kFirstThread);
  kernel.wakes(2 * kMs - 1, kSecondThread, kFirstThread);
  kernel.sleeps(2 * kMs, kFirstThread);
  kernel.runs(5 * kMs, kFirstThread);
  trace.span("web:get", kMs, 6 * kMs);
  EXPECT_THAT(parts(slowest()), ElementsAre(2, 3, 0, 0));
}

TEST_F(ThreadStates, AnUntracedThreadIsNotTakenToRunForEver) {
  kernel.switches(0, kUntraced, preempted, kOtherProcess);
  kernel.switches(kMs, kOtherProcess, asleep, kFirstThread);
  trace.span("web:get", 2 * kMs, 9 * kMs);
  EXPECT_THAT(parts(slowest()), ElementsAre(0, 0, 0, 7));
}

TEST_F(ThreadStates, ASpanThatMovesBetweenThreadsIsUnknown) {
  kernel.runs(0, kFirstThread);
  trace.begin("web:get", kMs);
  on_cpu(1);
  kernel.runs(0, kSecondThread);
  trace.end("web:get", kMs, 9 * kMs, kSecondThread);
  EXPECT_THAT(parts(slowest()), ElementsAre(0, 0, 0, 8));
  EXPECT_THAT(ok({"why", both()}), HasSubstr("it moved between threads"));
}

TEST_F(ThreadStates, NeedNoContextsAndTakeCallsAndInterruptsFromLttngsEvents) {
  kernel.has_contexts = kernel.tells_interrupts = false;
  kernel.runs(0, kFirstThread);
  kernel.event("syscall_entry_poll", "", 2 * kMs, {});
  kernel.switches(3 * kMs, kFirstThread, asleep, kOtherProcess);
  kernel.event("irq_softirq_entry", "", 9 * kMs, {});
  kernel.wakes(9 * kMs, {}, kFirstThread);
  kernel.event("irq_softirq_exit", "", 9 * kMs, {});
  kernel.switches(10 * kMs, kOtherProcess, preempted, kFirstThread);
  kernel.event("syscall_exit_poll", "", 10 * kMs, {});
  kernel.event("syscall_entry_read", "", 11 * kMs, {});
  kernel.switches(11 * kMs, kFirstThread, asleep, kOtherProcess);
  kernel.wakes(13 * kMs, {}, kFirstThread);
  kernel.switches(13 * kMs, kOtherProcess, asleep, kFirstThread);
  kernel.event("syscall_exit_read", "", 13 * kMs, {});
  trace.span("web:get", kMs, 14 * kMs);
  const nlohmann::json span = slowest();
  EXPECT_THAT(parts(span), ElementsAre(4, 1, 8, 0));
  expect_members(span["waits"][0],
                 R"({"call":"poll","woken_by":null,"ended_by_interrupts_ns":6000000})");
  EXPECT_EQ(span["waits"][1]["call"], "read");
  EXPECT_EQ(span["waits"][1]["woken_by"]["name"], "other");
  EXPECT_THAT(ok({"why", both()}), HasSubstr("4.00 ms  running                 poll 25%"));
}

TEST_F(ThreadStates, ASystemCallIsExplainedOnlyIfItIsChosen) {
  kernel.runs(0, kFirstThread);
  kernel.event("syscall_entry_poll", "", 2 * kMs, kFirstThread);
  kernel.sleeps(3 * kMs, kFirstThread);
  kernel.wakes(7 * kMs, kIdle, kFirstThread, true);
  kernel.runs(9 * kMs, kFirstThread);
  kernel.event("syscall_exit_poll", "", 10 * kMs, kFirstThread);
  EXPECT_THAT(parts(why({"-e", "poll"})["spans"].at(0)), ElementsAre(2, 2, 4, 0));
  EXPECT_EQ(why()["spans"].size(), 0);
  EXPECT_EQ(why()["threads"][0]["waits"][0]["call"], "poll");
}

TEST_F(ThreadStates, AWaitWithoutItsWakeUpSaysSo) {
  kernel.runs(0, kFirstThread);
  kernel.waits(kMs, 2 * kMs, kFirstThread, "read", kIdle);
  kernel.sleeps(3 * kMs, kFirstThread);
  kernel.runs(9 * kMs, kFirstThread);
  EXPECT_EQ(why()["threads"][0]["waits"][0]["without_wakeup_ns"], 6 * kMs);
  EXPECT_THAT(ok({"why", both()}), HasSubstr("this includes any wait for a CPU"));
}

TEST_F(ThreadStates, AThreadInAContainerIsFoundByItsCpu) {
  const Who on_host{4000, 4001, "first"};
  kernel.runs(0, kFirstThread);  // Another thread, whose id on the host is the same.
  kernel.sleeps(kMs, kFirstThread);
  kernel.runs(kMs, on_host);
  kernel.waits(3 * kMs, 8 * kMs, on_host, "read", kIdle);
  trace.span("web:get", 2 * kMs, 9 * kMs);
  EXPECT_THAT(parts(slowest()), ElementsAre(2, 0, 5, 0));
}

TEST_F(ThreadStates, ATracerInAContainerMatchesTheHostsIdsWithItsOwn) {
  kernel.host_id_shift = 5000;
  kernel.switches(0, kUntraced, preempted, kFirstThread);
  kernel.switches(2 * kMs, kFirstThread, asleep, kSecondThread);
  kernel.switches(2 * kMs + 1, kUntraced, preempted, kSecondThread);
  kernel.wakes(7 * kMs, kSecondThread, kFirstThread);
  kernel.switches(8 * kMs, kSecondThread, asleep, kFirstThread);
  kernel.switches(8 * kMs + 1, kUntraced, preempted, kFirstThread);
  trace.span("web:get", kMs, 9 * kMs);
  const nlohmann::json span = slowest();
  EXPECT_THAT(parts(span), ElementsAre(2, 1, 5, 0));
  EXPECT_EQ(span["waits"][0]["woken_by"]["tid"], kSecondThread.tid);
}

TEST_F(ThreadStates, WithoutSpansEachThreadIsExplainedButRingtailsOwn) {
  const Who ours{10, 13, "drain"};
  const Who successor{30, kSecondThread.tid, "successor"};
  kernel.runs(0, kFirstThread);
  kernel.switches(9 * kMs, kFirstThread, asleep, kSecondThread);
  kernel.switches(12 * kMs, kSecondThread, for_good, ours);
  kernel.wakes(18 * kMs, ours, kFirstThread);
  kernel.switches(18 * kMs, ours, asleep, successor);
  kernel.switches(19 * kMs, successor, for_good, kFirstThread);
  kernel.event("ringtail_own_thread", "s32 _tid;", 20 * kMs, kFirstThread).u32(ours.tid);
  const nlohmann::json threads = why()["threads"];
  ASSERT_EQ(threads.size(), 3);
  EXPECT_THAT(parts(threads[0]), ElementsAre(10, 1, 9, 0));
  EXPECT_THAT(parts(threads[1]), ElementsAre(3, 0, 0, 0));
  expect_members(threads[2], R"({"name":"successor","tid":12,"running_ns":1000000})");
  EXPECT_THAT(ok({"why", both()}), testing::Not(HasSubstr("drain")));
  EXPECT_THAT(parts(why({"--begin", "+5ms", "--end", "+11ms"})["threads"][0]),
              ElementsAre(4, 0, 2, 0));
  EXPECT_EQ(why({"--top", "1"})["threads"].size(), 1);
}

TEST_F(ThreadStates, LongSpansAndThreadsAreExactThoughMostOfTheirHistoryIsForgotten) {
  std::mt19937_64 random(5);
  std::vector<std::uint64_t> expected(4);
  std::uint64_t time = 0;
  const auto after = [&](std::size_t part) {
    const std::uint64_t length = 1 + random() % 1000;
    expected[part] += length;
    return time += length;
  };
  kernel.runs(0, kFirstThread);
  for (int turn = 0; turn < 120'000; ++turn) {
    kernel.sleeps(after(0), kFirstThread);
    kernel.wakes(after(2), kSecondThread, kFirstThread);
    kernel.runs(after(1), kFirstThread);
  }
  EXPECT_EQ(parts(why()["threads"][0], 1), expected);
  trace.begin("web:get", 1);
  trace.with_id("web:job_begin", 7, 1);
  trace.piece(7, 1, time + 1, kFirstThread);
  trace.with_id("web:job_end", 7, time + 1);
  trace.end("web:get", 1, time + 1);
  const nlohmann::json spans = why()["spans"];
  ASSERT_EQ(spans.size(), 2);
  for (const nlohmann::json& span : spans) {
    EXPECT_EQ(parts(span, 1), expected);
    EXPECT_EQ(span["waits"][0]["count"], 120'000);
  }
}

TEST_F(ThreadStates, ThePartsAddUpWhateverTheEvents) {
  std::mt19937_64 random(9);
  const std::vector<Who> threads{kIdle, kUntraced, kFirstThread, kSecondThread, kOtherProcess};
  const auto any = [&] { return threads[random() % threads.size()]; };
  for (std::uint64_t time = kMs; time < 3000 * kMs; time += random() % 3 * kMs / 4) {
    on_cpu(random() % 3);
    const std::uint64_t choice = random() % 100;
    if (choice < 45) {
      kernel.switches(time, any(),
                      std::array{preempted, asleep, asleep, for_disk, for_good}[random() % 5],
                      any());
    } else if (choice < 70) {
      kernel.wakes(time, any(), any(), random() % 4 == 0);
    } else if (choice < 75) {
      kernel.waited(time, any(), time - random() % 4 * kMs / 4, "futex");
    } else if (choice < 76) {
      kernel.lose_until(time);
    } else if (choice < 80) {
      kernel.event("sched_wakeup_new", "s32 _tid;", time, any()).u32(any().tid);
    } else if (choice < 90) {
      trace.with_id(random() % 2 == 0 ? "web:job_begin" : "web:job_end", random() % 4, time, any());
    } else {
      const std::uint64_t began = time;
      trace.piece(random() % 4, began, time += kMs, any());
    }
  }
  const nlohmann::json spans = why({"--top", "0"})["spans"];
  EXPECT_GT(spans.size(), 50);
  for (const nlohmann::json& span : spans) {
    EXPECT_THAT(parts(span, 1),
                testing::Each(testing::Le(span["duration_ns"].get<std::uint64_t>())));
  }
  EXPECT_THAT(ok({"why", both(), "--top", "0"}), HasSubstr("web:job"));
}

}  // namespace
}  // namespace ringtail::test
