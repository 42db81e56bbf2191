// Traces recorded by LTTng.

#include <filesystem>

#include "tests/e2e/read/reading_test.hpp"
#include "tests/support/lttng_peer.hpp"

namespace ringtail::test {
namespace {

class LttngTraceTest : public ReadingTest {
 protected:
  /// Runs `commands` in the peer's home, where ./work is the workload.
  void run_under_lttng(const std::string& commands) {
    std::filesystem::copy_file(test_program("read_lttng_workload"), peer.path("work"));
    std::filesystem::permissions(peer.path("work"), std::filesystem::perms::all);
    const Finished finished = peer.run_inside(
        {"sh", "-ec",
         "cd $HOME; lttng() { /usr/bin/lttng -n \"$@\"; }\n" + commands + "\nlttng destroy"});
    ASSERT_EQ(finished.status, 0) << finished.out << finished.err;
  }

  /// By name, since two threads that were held up can together take longer than `main`.
  static int calls_of_main(const nlohmann::json& statistics) {
    for (const nlohmann::json& function : statistics["functions"]) {
      if (function["name"] == "main at lttng_workload.c:33") {
        return function["count"];
      }
    }
    return 0;
  }

  LttngPeer peer;
  const std::string trace = peer.path("trace");
};

TEST_F(LttngTraceTest, ReadsFunctionsAllocationsAndSymbols) {
  run_under_lttng(R"(lttng create -o trace; lttng enable-event -u -a
    lttng add-context -u -t vpid -t vtid -t procname -t ip -t '$app.some:thing'; lttng start
    LD_PRELOAD='liblttng-ust-cyg-profile.so.1 liblttng-ust-libc-wrapper.so.1 liblttng-ust-dl.so.1' ./work 5)");
  EXPECT_GT(expect_same_as_babeltrace(trace), 50U);

  const std::string entries = ok({"view", trace, "--symbols", "-e", "*:func_entry"});
  EXPECT_THAT(entries, HasSubstr(" <record_item at lttng_workload.c:13>, call_site = 0x"));
  EXPECT_THAT(entries, HasSubstr(" at lttng_workload.c:17> }"));

  const nlohmann::json all = json({"stats", trace});
  EXPECT_EQ(all["count"], event_count(trace));
  EXPECT_EQ(calls_of_main(all), 1);
  EXPECT_THAT(all["functions"].dump(), HasSubstr(R"({"count":10,)"));
  const nlohmann::json& heap = all["heaps"].at(0);
  EXPECT_NEAR(heap["peak_bytes"].get<double>(), 7'000'000, 50'000);
  EXPECT_EQ(heap["unfreed"][0]["bytes"], 777'777);
  EXPECT_THAT(heap["unfreed"][0]["origin"].get<std::string>(), HasSubstr("at lttng_workload.c:30"));

  // Clang leaves this index out.
  ASSERT_EQ(run({"objcopy", "--remove-section=.debug_aranges", peer.path("work")}).status, 0);
  EXPECT_EQ(ok({"view", trace, "--symbols", "-e", "*:func_entry"}), entries);

  std::filesystem::copy_file("/bin/true", peer.path("work"),
                             std::filesystem::copy_options::overwrite_existing);
  const Finished rebuilt = read({"view", trace, "--symbols", "-e", "*:func_entry"});
  EXPECT_THAT(rebuilt.err, HasSubstr("is not the build that was traced"));
  EXPECT_THAT(rebuilt.out, HasSubstr(" <work+0x"));
}

TEST_F(LttngTraceTest, CountsTheEventsAndLossOfARotatedTrace) {
  run_under_lttng(R"(lttng create -o trace
    lttng enable-channel -u small --subbuf-size 4k --num-subbuf 2 --tracefile-size 16k
    lttng enable-event -u -c small 'work:*'; lttng start; ./work 5000; lttng rotate; ./work 5000)");
  const std::size_t recorded = expect_same_as_babeltrace(trace);
  const nlohmann::json all = json({"stats", trace});
  EXPECT_EQ(all["count"], recorded);
  // LTTng's own count can fall short, so the measure is what babeltrace2 finds in the trace.
  EXPECT_EQ(all["lost"]["events"], discarded_events(trace));
  EXPECT_LE(recorded + all["lost"]["events"].get<std::size_t>(), 20'000U);

  const Lines rows = split_lines(ok({"export", trace}));
  const auto time_of = [&](std::size_t row) {
    return nlohmann::json::parse(rows[row])["timestamp_ns"].dump().insert(10, ".");
  };
  EXPECT_GT(expect_same_as_babeltrace(
                trace, {"--begin=" + time_of(recorded / 2), "--end=" + time_of(recorded * 3 / 4)}),
            recorded / 4 - 1);
}

TEST_F(LttngTraceTest, ReadsPerProcessTracesAndTheFastFunctionEvents) {
  run_under_lttng(R"(lttng create -o trace; lttng enable-channel -u own --buffers-pid
    lttng enable-event -u -c own -a; lttng add-context -u -t vtid; lttng start
    for count in 2 3; do LD_PRELOAD=liblttng-ust-cyg-profile-fast.so.1 ./work $count; done)");
  EXPECT_GT(expect_same_as_babeltrace(trace), 30U);
  const nlohmann::json all = json({"stats", trace});
  EXPECT_EQ(all["processes"].size(), 2U);
  EXPECT_EQ(all["processes"][0]["name"], "work");
  EXPECT_EQ(calls_of_main(all), 2);
}

}  // namespace
}  // namespace ringtail::test
