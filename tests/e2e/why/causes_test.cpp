// From a slow span to its first cause, and how `why` says that.

#include "tests/e2e/why/scheduler_trace.hpp"

namespace ringtail::test {
namespace {

using FirstCauses = SchedulerTraceTest;

TEST_F(FirstCauses, WakersAreFollowedAcrossThreadsAndProcesses) {
  kernel.runs(0, kFirstThread);
  kernel.waits(2 * kMs, 44 * kMs, kFirstThread, "futex", kSecondThread);
  trace.span("web:get", kMs, 45 * kMs, "/slow");
  on_cpu(1);
  kernel.runs(0, kSecondThread);
  kernel.waits(3 * kMs, 43 * kMs, kSecondThread, "read", kOtherProcess);
  trace.begin("web:put", kMs, "/holder", kSecondThread);
  trace.end("web:put", kMs, 44 * kMs, kSecondThread);
  on_cpu(2);
  kernel.runs(0, kOtherProcess);
  kernel.waits(kMs, 42 * kMs, kOtherProcess, "clock_nanosleep", kIdle);
  // What is chosen hides nothing that explains it.
  EXPECT_THAT(ok({"why", both(), "-e", "web:get", "-f", "url == \"/slow\""}),
              testing::StartsWith(R"(web:get 44.0 ms { url = "/slow" }
  42.0 ms  blocked in futex
           woken by second (12), in web:put { url = "/holder" }, which was blocked in read
           until woken by other (20), which slept 39.0 ms in clock_nanosleep
  2.00 ms  running
)"));
  const nlohmann::json cause = slowest()["waits"][0]["causes"][0];
  expect_members(cause, R"({"duration_ns":39000000,"state":"sleeping","call":"clock_nanosleep"})");
  EXPECT_EQ(cause["thread"]["pid"], kOtherProcess.pid);
  EXPECT_EQ(cause["through"][0]["span"]["name"], "web:put");
}

TEST_F(FirstCauses, OnlyAPacketToThisHostIsBlamedOnTheThreadThatItInterrupts) {
  kernel.runs(0, kFirstThread);
  std::uint64_t time = kMs;
  for (const std::string device : {"lo", "eth0"}) {
    kernel.switches(time, kFirstThread, asleep, kOtherProcess);
    kernel.event("net_if_rx", "string _name;", time + 5 * kMs, kOtherProcess).string(device);
    kernel.wakes(time + 5 * kMs, kOtherProcess, kFirstThread, true);
    kernel.waited(time + 6 * kMs, kFirstThread, time, device == "lo" ? "read" : "recvfrom");
    kernel.switches(time + 6 * kMs, kOtherProcess, preempted, kFirstThread);
    time += 7 * kMs;
  }
  trace.span("web:get", 1, time);
  const nlohmann::json waits = slowest()["waits"];
  EXPECT_EQ(waits[0]["woken_by"]["name"], "other");
  expect_members(waits[1], R"({"call":"recvfrom","woken_by":null})");
}

TEST_F(FirstCauses, ThreadsThatTookTurnsAtALockAreOneCause) {
  constexpr unsigned kHolders = 6;
  for (unsigned turn = 0; turn <= kHolders; ++turn) {
    on_cpu(turn);
    const Who who{10, 100 + turn, "holder"};
    kernel.runs(0, who);
    if (turn > 0) {
      kernel.waits(2 * kMs, (2 + 10 * turn) * kMs, who, "futex", {10, 99 + turn, "holder"});
    }
  }
  trace.begin("web:get", kMs, "/", {10, 100 + kHolders});
  trace.end("web:get", kMs, 63 * kMs, {10, 100 + kHolders});
  EXPECT_THAT(ok({"why", both()}),
              HasSubstr("woken by holder (105); it and 5 other threads ran 60.0 ms\n"));
}

TEST_F(FirstCauses, ARequestFollowsThePieceThatEndsLastAndBlamesItsQueueOnTheNextWorker) {
  kernel.runs(0, kFirstThread);
  trace.with_id("web:job_begin", kGlobalId, kMs);
  trace.piece(kGlobalId, kMs, 2 * kMs, kFirstThread);
  trace.piece(kGlobalId, 24 * kMs, 26 * kMs, kFirstThread);
  on_cpu(1);
  kernel.runs(0, kOtherProcess);
  trace.with_id("web:job_begin", 3, kMs, kOtherProcess);
  trace.with_id("ringtail:work_for_begin", 3, kMs, kOtherProcess);
  kernel.waits(2 * kMs, 21 * kMs, kOtherProcess, "fsync", kIdle);
  trace.end("ringtail:work_for", kMs, 22 * kMs, kOtherProcess);
  trace.piece(kGlobalId, 22 * kMs, 30 * kMs, kOtherProcess);
  kernel.waits(23 * kMs, 28 * kMs, kOtherProcess, "poll", kIdle);
  trace.with_id("web:job_end", kGlobalId, 30 * kMs, kOtherProcess);
  const nlohmann::json job = slowest();
  EXPECT_THAT(parts(job), ElementsAre(4, 0, 25, 0));
  EXPECT_EQ(job["queued_ns"], 20 * kMs);
  EXPECT_EQ(job["queued_ns"],
            json({"stats", both(), "-e", "web:job"})["spans"][0]["slowest"][0]["queued_ns"]);
  EXPECT_THAT(ok({"why", both()}), HasSubstr(R"(  20.0 ms  queued
           for other (20), in web:job { id = 0x3 }, which was blocked 19.0 ms in fsync
  5.00 ms  blocked in poll
           woken by an interrupt)"));
}

TEST_F(FirstCauses, SlowSpansAreComparedWithTypicalOnes) {
  kernel.runs(0, kFirstThread);
  for (std::uint64_t count = 0, time = kMs; count < 100; ++count, time += 50 * kMs) {
    const bool is_slow = count % 20 == 0;
    kernel.waits(time + kMs, time + 3 * kMs, kFirstThread, "read", kIdle);
    if (is_slow) {
      kernel.waits(time + 3 * kMs, time + 43 * kMs, kFirstThread, "futex", kIdle);
    }
    trace.span("web:get", time, time + (is_slow ? 44 : 4) * kMs);
  }
  const nlohmann::json all = why({"--top", "7"});
  EXPECT_EQ(all["spans"].size(), 7);
  EXPECT_THAT(parts(all["names"][0]["typical"]), ElementsAre(2, 0, 2, 0));
  EXPECT_THAT(parts(all["names"][0]["slow"]), ElementsAre(2, 0, 42, 0));
  const std::string text = ok({"why", both()});
  EXPECT_THAT(text, HasSubstr("11 times its median\n"));
  EXPECT_THAT(text,
              HasSubstr("web:get: the slowest 5 of 100 took 44.0 ms on average, a typical one "
                        "4.00 ms\n +40.0 ms  blocked in futex\n"));
}

TEST_F(FirstCauses, WithoutTheSchedulerItSaysWhatItCanAndHowToRecordMore) {
  trace.begin("web:get", kMs, kUnrulyText);
  trace.span("db:query", 2 * kMs, 9 * kMs);
  trace.end("web:get", kMs, 10 * kMs);
  const std::string text = ok({"why", written()});
  EXPECT_THAT(text, HasSubstr("7.00 ms of it in db:query"));
  EXPECT_THAT(text, HasSubstr("ringtail record --why"));
  EXPECT_THAT(text, testing::Not(HasSubstr("\x1b")));
  EXPECT_THAT(parts(json({"why", written()})["spans"][0]), ElementsAre(0, 0, 0, 9));
  EXPECT_EQ(ok({"why", written(), "-f", "duration_ns < 5"}), "No finished span was chosen.\n");
  EXPECT_EQ(ringtail({"why", written(), "--top", "many"}).status, 2);
}

}  // namespace
}  // namespace ringtail::test
