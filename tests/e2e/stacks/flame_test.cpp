// What a flame graph counts, in traces that are written by hand.

#include <numeric>

#include "apps/analysis/model/span_times.hpp"
#include "tests/e2e/why/scheduler_trace.hpp"

namespace ringtail::test {
namespace {

class FlameTest : public SchedulerTraceTest {
 protected:
  /// At an address in `object`, which is no file and so gives the frame its name.
  void sample(std::uint64_t time, const Who& who, const std::string& object,
              const std::string& activity = "") {
    kernel.event("ringtail_mapping", "u32 _pid; x64 _start; u64 _length; string _path;", time, who)
        .u32(who.pid)
        .u64(4096)
        .u64(4096)
        .string("[" + object + "]");
    kernel
        .event("ringtail_sample",
               "u32 _n; x64 _callstack_user[_n]; string _activity; u64 _period_ns;", time, who)
        .u32(1)
        .u64(5000)
        .string(activity)
        .u64(1000);
  }

  Lines folded(Arguments flags = {}) {
    flags.insert(flags.begin(), {"flame", "--folded", both()});
    return split_lines(ok(flags));
  }
};

TEST_F(FlameTest, CountsOnlyTheTimeInsideTheChosenSpansAndTheRange) {
  kernel.runs(0, kFirstThread);
  sample(kMs, kFirstThread, "idle");
  trace.begin("web:get", 2 * kMs, "/slow");
  trace.begin("web:get", 2 * kMs + 1, "/slow");
  sample(3 * kMs, kFirstThread, "parse", "write");
  kernel.waits(4 * kMs, 9 * kMs, kFirstThread, "futex", kIdle);
  trace.end("web:get", 2 * kMs + 1, 10 * kMs - 1);
  trace.end("web:get", 2 * kMs, 10 * kMs);
  kernel.waits(11 * kMs, 18 * kMs, kFirstThread, "poll", kIdle);
  trace.span("web:get", 20 * kMs, 22 * kMs, "/quick");
  sample(21 * kMs, kFirstThread, "cache");
  EXPECT_THAT(folded(),
              ElementsAre("first;[cache] 1000", "first;[idle] 1000", "first;[parse];[write] 1000"));
  EXPECT_THAT(folded({"-e", "web:get"}),
              ElementsAre("first;[cache] 1000", "first;[parse];[write] 1000"));
  EXPECT_THAT(folded({"-f", "duration_ns < 3000000"}), ElementsAre("first;[cache] 1000"));
  EXPECT_THAT(folded({"--blocked", "-f", "url == \"/slow\""}),
              ElementsAre("first;[no stack];[futex] 5000000"));
  EXPECT_THAT(folded({"--blocked", "--begin", "+8ms", "--end", "+13ms"}),
              ElementsAre("first;[no stack];[futex] 1000000", "first;[no stack];[poll] 2000000"));
  EXPECT_THAT(ringtail({"flame", "--folded", both(), "-f", "url == \"/none\""}).err,
              HasSubstr("no finished span"));
}

TEST_F(FlameTest, FollowsARequestToEachThreadThatWorksForIt) {
  kernel.runs(0, kFirstThread);
  trace.with_id("web:job_begin", kGlobalId, kMs);
  sample(2 * kMs, kFirstThread, "other");
  on_cpu(1);
  kernel.runs(0, kOtherProcess);
  trace.piece(kGlobalId, 3 * kMs, 5 * kMs, kOtherProcess);
  sample(4 * kMs, kOtherProcess, "work");
  sample(6 * kMs, kOtherProcess, "other");
  trace.with_id("web:job_end", kGlobalId, 7 * kMs, kOtherProcess);
  EXPECT_THAT(folded({"-e", "web:job"}), ElementsAre("other;[work] 1000"));
}

TEST_F(FlameTest, TakesManySpansInWindowsThatMissNoTime) {
  kernel.runs(0, kFirstThread);
  for (std::uint64_t index = 1; index <= 100; ++index) {
    trace.span("web:get", index * 10, index * 10 + 3);
  }
  const auto source = analysis::Source::open({.paths = {both()}}, [](const std::string&) {});
  analysis::Model model(*source.value());
  std::vector<std::uint64_t> parts;
  for (reader::TimeRange rest; rest.begin < rest.end;) {
    const auto times = analysis::SpanTimes::read(model, rest, 16);
    parts.push_back(times.overlap(model.tasks.all().at(0), 0, rest.end));
    rest.begin = times.window.end;
  }
  EXPECT_GT(parts.size(), 5U);
  EXPECT_EQ(std::accumulate(parts.begin(), parts.end(), 0ULL), 300U);
}

TEST_F(FlameTest, KeepsNamesAsText) {
  kernel.runs(0, kFirstThread);
  trace.span("web:get", 1, 2);
  sample(kMs, kFirstThread, kUnrulyText + ";]]>&\xef\xbf\xbf");
  EXPECT_THAT(folded(), ElementsAre(testing::MatchesRegex("first;[^;]* 1000")));
  EXPECT_EQ(json({"flame", both(), "-o", path("graph.svg")})["total_ns"], 1000);
  const Finished parsed =
      run({"python3", "-c",
           "import sys, xml.etree.ElementTree as tree\n"
           "print(*(text.text for text in tree.parse(sys.argv[1]).findall('.//{*}text')))",
           path("graph.svg")},
          {"PYTHONUTF8=1"});
  EXPECT_THAT(parsed.out, HasSubstr("><img src=x onerror=\"document.title='run'\">\\x1b[2J"))
      << parsed.err;
}

TEST_F(FlameTest, SaysHowToRecordWhatItNeeds) {
  trace.span("web:get", 1, 2);
  EXPECT_THAT(ringtail({"flame", "--folded", written()}).err,
              HasSubstr("no samples; record as root"));
  EXPECT_THAT(ringtail({"flame", "--folded", "--blocked", written()}).err,
              HasSubstr("no scheduler events"));
}

}  // namespace
}  // namespace ringtail::test
