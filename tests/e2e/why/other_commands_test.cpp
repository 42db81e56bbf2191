// States and causes in Perfetto exports and in `diff`.

#include "tests/e2e/read/perfetto_items.hpp"
#include "tests/e2e/why/scheduler_trace.hpp"

namespace ringtail::test {
namespace {

using OtherCommands = SchedulerTraceTest;

TEST_F(OtherCommands, PerfettoGetsStatesCpusAndSamples) {
  kernel.runs(0, kFirstThread);
  kernel.event("ringtail_sample", "string _activity; u64 _period_ns;", 5, kFirstThread)
      .string("")
      .u64(1);
  kernel.event("syscall_entry_read", "", 8, kFirstThread);
  kernel.switches(10, kFirstThread, asleep, kSecondThread);
  kernel.wakes(30, kSecondThread, kFirstThread);
  kernel.switches(35, kSecondThread, for_good, kFirstThread);
  kernel.event("syscall_exit_read", "", 40, kFirstThread);
  const auto shown = [&](Arguments flags) {
    flags.insert(flags.begin(), {"export", both(), "-o", path("out.pftrace")});
    ok(flags);
    Lines items = perfetto_items(path("out.pftrace"), true);
    std::erase_if(items, [](const std::string& item) {
      return !item.starts_with("CPU") && item.find(") s") == std::string::npos;
    });
    return items;
  };
  EXPECT_THAT(
      shown({}),
      testing::UnorderedElementsAre(
          "first (11) state: running 0-8", "first (11) state: running in read 8-10",
          "first (11) state: blocked in read 10-30", "first (11) state: waiting for a CPU 30-35",
          "first (11) state: running in read 35-40", "second (12) state: running 10-35",
          "first (11) samples: [unknown] 5", "CPU 0: first (11) 0-10", "CPU 0: second (12) 10-35",
          "CPU 0: first (11) 35-40"));
  EXPECT_THAT(read_file(path("out.pftrace")).value(), HasSubstr("woken_by"));
  EXPECT_THAT(shown({"--begin", "+12ns", "--end", "+20ns"}),
              testing::UnorderedElementsAre("first (11) state: blocked in read 12-20",
                                            "second (12) state: running 12-20",
                                            "CPU 0: second (12) 12-20"));
  EXPECT_THAT(shown({"-e", "read"}), testing::IsEmpty());
}

TEST_F(OtherCommands, DiffComparesTheCausesOfSpansOrOfAllThreads) {
  const auto write = [&](const std::string& name, std::uint64_t at_lock) {
    SchedulerTrace scheduler;
    SpanTrace spans;
    scheduler.runs(0, kFirstThread);
    for (std::uint64_t time = kMs; time < 1000 * kMs; time += 50 * kMs) {
      scheduler.waits(time + kMs, time + 3 * kMs, kFirstThread, "read", kIdle);
      scheduler.waits(time + 3 * kMs, time + (3 + at_lock) * kMs, kFirstThread, "futex", kIdle);
      spans.span("web:get", time, time + (4 + at_lock) * kMs);
    }
    scheduler.write(path(name + "/kernel"));
    spans.write(path(name + "/ust"));
  };
  write("before", 1);
  write("after", 9);
  EXPECT_EQ(json({"diff", path("before"), path("after")})["spans"][0]["causes"],
            nlohmann::json::parse(R"([{"state":"sleeping","call":"futex","function":null,
                                       "before_ns":1000000,"after_ns":9000000}])"));
  EXPECT_THAT(ok({"diff", path("before"), path("after")}),
              HasSubstr("1.00 ms  9.00 ms  +8.00 ms  blocked in futex, for each web:get\n"));
  EXPECT_THAT(ok({"diff", path("after/kernel"), path("before/kernel")}),
              HasSubstr("-160 ms  blocked in futex, in all threads\n"));
  EXPECT_THAT(ok({"diff", path("before/ust"), path("after")}), testing::Not(HasSubstr("Cause")));
}

}  // namespace
}  // namespace ringtail::test
