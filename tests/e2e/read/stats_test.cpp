#include <filesystem>

#include "tests/e2e/read/reading_test.hpp"

namespace ringtail::test {
namespace {

class StatsTest : public ReadingTest {
 protected:
  nlohmann::json stats(Arguments flags = {}) {
    flags.insert(flags.begin(), {"stats", trace.write(path("trace"))});
    return json(flags);
  }

  /// Job n lasts n microseconds, on a thread that changes CPU meanwhile.
  void write_jobs() {
    for (std::uint32_t n = 1; n <= 200; ++n) {
      const Who who{10, 11 + n % 2, n < 3 ? "unnamed" : "worker"};
      trace.stream(n % 2).event(begin, n * 1'000'000ULL, who).u32(n);
      trace.stream(1 - n % 2).event(end, n * 1'001'000ULL, who);
    }
  }

  SyntheticTrace trace{{.has_identity = true}};
  const unsigned begin = trace.declare("app:job_begin", "u32 _n;");
  const unsigned end = trace.declare("app:job_end");
};

TEST_F(StatsTest, CountsByEventProcessAndThread) {
  const unsigned twin = trace.declare("app:note", "u8 _a;");
  const unsigned other_twin = trace.declare("app:note", "u64 _b;");
  trace.stream().event(twin, 0, {10, 10, "main"}).u8(0);
  trace.stream().event(other_twin, 1, {10, 11, "helper"}).u64(0);
  trace.stream().event(twin, 2, {20, 20, "other"}).u8(0);
  trace.stream(1).event(twin, 2'000'000'000, {10, 11, "renamed"}).u8(0);
  trace.stream(1).lose_events(3);
  const nlohmann::json all = stats();
  EXPECT_EQ(all["events"], R"([{"name":"app:note","count":4,"per_second":2,"bytes":123}])"_json);
  EXPECT_EQ(all["lost"]["events"], 3);
  EXPECT_EQ(all["begin_ns"], kSyntheticOrigin);
  EXPECT_EQ(all["processes"][0],
            R"({"host":"box","name":"main","pid":10,"count":3,"per_second":1.5,"bytes":94})"_json);
  EXPECT_EQ(all["threads"].size(), 3U);
  EXPECT_EQ(all["threads"][0]["name"], "renamed");
  EXPECT_EQ(all["threads"][0]["count"], 2);
  const std::string text = ok({"stats", path("trace"), "--top", "1"});
  EXPECT_THAT(text, HasSubstr("Lost     3 events"));
  EXPECT_THAT(text, HasSubstr("renamed (11) of main (10)\n  and 2 more"));
}

TEST_F(StatsTest, TimesSpansAndShowsTheSlowest) {
  write_jobs();
  const nlohmann::json job = stats()["spans"].at(0);
  EXPECT_EQ(job["name"], "app:job");
  EXPECT_EQ(job["count"], 200);
  EXPECT_EQ(job["total_ns"], 20'100'000);
  EXPECT_EQ(job["p50_ns"], 100'000);
  EXPECT_EQ(job["p99_ns"], 198'000);
  EXPECT_EQ(job["max_ns"], 200'000);
  EXPECT_EQ(stats()["processes"][0]["name"], "");  // Its main thread has no events.
  EXPECT_EQ(job["slowest"][1]["fields"], "n = 199");
  EXPECT_EQ(job["slowest"][1]["begin_ns"], kSyntheticOrigin + 199'000'000);
  EXPECT_THAT(read({"stats", path("trace")}).out,
              HasSubstr("200 us  12:00:00.200000000  app:job { n = 200 } in worker (11)"));
}

TEST_F(StatsTest, SelectsSpansByTheirBeginning) {
  write_jobs();
  const nlohmann::json job = stats({"--filter", "n <= 10"})["spans"].at(0);
  EXPECT_EQ(job["count"], 10);
  EXPECT_EQ(job["max_ns"], 10'000);
  EXPECT_EQ(job["without_end"], 0);
  EXPECT_EQ(stats({"--begin", "+1ns"})["spans"][0]["count"], 200);
}

TEST_F(StatsTest, PairsNestedSpansAndOwnsUpToThoseItCannot) {
  const unsigned inner_begin = trace.declare("app:inner_begin");
  trace.declare("app:inner_end");
  const unsigned lone = trace.declare("app:lone_end");
  SyntheticStream& stream = trace.stream();
  stream.event(end, 1);
  stream.event(begin, 10).u32(0);
  stream.event(begin, 20).u32(1);
  stream.event(lone, 21);
  stream.event(end, 25);
  stream.event(inner_begin, 30);
  stream.end_packet();
  stream.lose_events(1);
  stream.event(end, 110);
  const nlohmann::json spans = stats()["spans"];
  ASSERT_EQ(spans.size(), 2U);
  EXPECT_EQ(spans[0]["total_ns"], 5);
  EXPECT_EQ(spans[0]["without_beginning"], 1);
  EXPECT_EQ(spans[0]["during_loss"], 1);
  EXPECT_EQ(spans[1]["count"], 0);
  EXPECT_EQ(spans[1]["without_end"], 1);
}

TEST_F(StatsTest, TimesSystemCallsOfTheThreadsThatOtherEventsName) {
  trace.stream().event(begin, 5, {10, 12, "worker"}).u32(0);
  trace.stream().event(end, 500, {10, 12, "worker"});
  trace.write(path("trace/ust"));
  SyntheticTrace kernel({.uuid = 0x22});
  const std::string context = "}; context := struct { s32 _tid;";
  const unsigned entry = kernel.declare("syscall_entry_read", "u32 _fd; " + context);
  const unsigned exit = kernel.declare("syscall_exit_read", "s64 _ret; " + context);
  kernel.stream(0).event(entry, 10).u32(12).u32(3);
  kernel.stream(0).event(entry, 20).u32(13).u32(4);
  kernel.stream(1).event(exit, 50).u32(12).u64(1);
  kernel.stream(1).event(exit, 120).u32(13).u64(1);
  kernel.write(path("trace/kernel"));
  const nlohmann::json call = json({"stats", path("trace")})["system_calls"].at(0);
  EXPECT_EQ(call["name"], "read");
  EXPECT_EQ(call["total_ns"], 140);
  EXPECT_EQ(call["slowest"][1]["fields"], "fd = 3");
  EXPECT_EQ(call["slowest"][1]["thread"],
            R"({"host":"box","name":"worker","pid":10,"tid":12})"_json);
}

TEST_F(StatsTest, WarnsWhenSpansHaveNoThread) {
  SyntheticTrace bare;
  bare.declare("a:b_begin");
  bare.declare("a:b_end");
  bare.stream().event(0, 1);
  bare.stream().event(1, 3);
  const nlohmann::json all = json({"stats", bare.write(path("bare"))});
  EXPECT_EQ(all["spans"][0]["count"], 0);
  EXPECT_EQ(all["spans"][0]["without_thread"], 1);
  EXPECT_THAT(all["warnings"].dump(), HasSubstr("vtid"));
}

TEST_F(StatsTest, MakesAHistogramOfAFieldOrContext) {
  write_jobs();
  const nlohmann::json made = stats({"--histogram", "n,$ctx.vtid"})["histograms"];
  EXPECT_EQ(made[0]["mean"], 100.5);
  EXPECT_EQ(made[0]["buckets"][0], R"({"from":0,"below":16,"count":15})"_json);
  EXPECT_EQ(made[1]["buckets"],
            R"([{"from":11,"below":12,"count":200},{"from":12,"below":13,"count":200}])"_json);
  const Finished misspelt = read({"stats", path("trace"), "--histogram", "vtd"});
  EXPECT_EQ(misspelt.status, 1);
  EXPECT_THAT(misspelt.err, HasSubstr("no event has a numeric field 'vtd'"));
}

TEST_F(StatsTest, FollowsEachProcessesHeap) {
  const unsigned allocate = trace.declare("lttng_ust_libc:malloc", "u64 _size; x64 _ptr;");
  const unsigned resize =
      trace.declare("lttng_ust_libc:realloc", "x64 _in_ptr; u64 _size; x64 _ptr;");
  const unsigned release = trace.declare("lttng_ust_libc:free", "x64 _ptr;");
  trace.stream(0).event(allocate, 1).u64(100).u64(0xa0);
  trace.stream(0).event(allocate, 2, {20, 20}).u64(7).u64(0xa0);
  trace.stream(1).event(resize, 3).u64(0xa0).u64(1000).u64(0xb0);
  trace.stream(0).event(resize, 4).u64(0xb0).u64(99999).u64(0);
  trace.stream(0).event(allocate, 5).u64(30).u64(0xa0);
  trace.stream(1).event(release, 6).u64(0xb0);
  trace.stream(1).event(release, 7).u64(0xc0);
  trace.stream(1).event(release, 8).u64(0);
  const nlohmann::json heaps = stats()["heaps"];
  EXPECT_EQ(heaps[0]["peak_bytes"], 1030);
  EXPECT_EQ(heaps[0]["peak_ns"], kSyntheticOrigin + 5);
  EXPECT_EQ(heaps[0]["unfreed_bytes"], 30);
  EXPECT_EQ(heaps[0]["unknown_frees"], 1);
  EXPECT_EQ(heaps[0]["unfreed"][0]["origin"], "size 30");
  EXPECT_EQ(heaps[1]["unfreed_bytes"], 7);
}

TEST_F(StatsTest, KeepsABlockThatTookTheAddressOfAnotherThreadsRealloc) {
  const unsigned allocate = trace.declare("lttng_ust_libc:malloc", "u64 _size; x64 _ptr;");
  const unsigned resize =
      trace.declare("lttng_ust_libc:realloc", "x64 _in_ptr; u64 _size; x64 _ptr;");
  trace.stream().event(allocate, 1).u64(100).u64(0xa0);
  trace.stream().event(allocate, 2, {10, 11}).u64(7).u64(0xa0);
  trace.stream().event(resize, 3).u64(0xa0).u64(1000).u64(0xb0);
  EXPECT_THAT(stats()["warnings"].dump(), HasSubstr("'lttng_ust_libc:free' was not recorded"));
  EXPECT_TRUE(stats()["heaps"].empty());

  trace.declare("lttng_ust_libc:free", "x64 _ptr;");
  EXPECT_EQ(stats()["heaps"][0]["unfreed_bytes"], 1007);
}

TEST_F(StatsTest, CountsWhatIsWholeInACutTrace) {
  EXPECT_EQ(stats()["count"], 0);
  write_jobs();
  const std::string file = trace.write(path("trace")) + "/channel_1";
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  const Finished finished = read({"stats", "--json", path("trace")});
  EXPECT_EQ(finished.status, 1);
  const auto all = nlohmann::json::parse(finished.out);
  EXPECT_EQ(all["count"], 399);
  EXPECT_EQ(all["damage"][0]["file"], file);
}

}  // namespace
}  // namespace ringtail::test
