#include <unistd.h>

#include "protocol/os/file.hpp"
#include "tests/e2e/read/span_trace.hpp"

namespace ringtail::test {
namespace {

class ReportTest : public ReadingTest {
 protected:
  void SetUp() override {
    if (run({"sh", "-c", "command -v chromium"}).status != 0) {
      GTEST_SKIP() << "chromium is not on the PATH";
    }
  }

  /// 1000 jobs in one second, each with a note. Job 700 is the slowest and has unruly text.
  std::string jobs() {
    SyntheticTrace trace({.has_identity = true});
    trace.declare("app:job_begin", "string _what;");
    trace.declare("app:job_end", "u64 _duration_ns;");
    trace.declare("app:note", "u32 _n;");
    trace.declare("<b>rare</b>");
    for (std::uint32_t n = 0; n < 1000; ++n) {
      const Who who{10, 11 + n % 2, "<b>w</b>"};
      const std::uint64_t time = n * 1'000'000ULL;
      trace.stream().event(0, time, who).string(n == 700 ? kUnrulyText : "job");
      trace.stream().event(2, time + 1, who).u32(n);
      const std::uint64_t duration = n == 700 ? 900'000 : 1000 + n;
      trace.stream().event(1, time + duration, who).u64(duration);
      if (n % 100 == 99) {
        trace.stream().lose_events(n == 499 ? 42 : 0);
        trace.stream().end_packet();
      }
    }
    trace.stream().event(3, 1'000'000'000, {10, 11, "<b>w</b>"});
    return trace.write(path("jobs"));
  }

  /// Opens the report in a browser, where report_driver.js uses it and searches for `words`.
  nlohmann::json seen_in_browser(const std::string& words) {
    const std::string driver =
        read_file(RINGTAIL_SOURCE_DIR "/tests/e2e/read/report_driver.js").value();
    EXPECT_TRUE(replace_file(path("driven.html"), read_file(path("report.html")).value() +
                                                      "<script>" + driver + "</script>"));
    const Finished shown = in_shell(
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
        "--disable-background-networking --disable-component-update --window-size=1200,900 " +
            std::string(::geteuid() == 0 ? "--no-sandbox " : "") +
            "--user-data-dir=$1.profile --dump-dom file://$1#" + words +
            " | sed -n 's/.*<body>SEEN \\([^ ]*\\) END.*/\\1/p' | base64 -d",
        path("driven.html"));
    EXPECT_NE(shown.out, "") << shown.err;
    const auto seen = nlohmann::json::parse(shown.out);
    EXPECT_EQ(seen["errors"], nlohmann::json::array());
    return seen;
  }

  static std::string text(const nlohmann::json& value) { return value.get<std::string>(); }
};

TEST_F(ReportTest, DrawsZoomsSearchesAndKeepsTextAsText) {
  EXPECT_EQ(json({"report", jobs(), "-o", path("report.html")})["aggregated"], false);
  EXPECT_EQ(read_file(path("report.html"))->find("://"), std::string::npos);
  const nlohmann::json seen = seen_in_browser("onerror");
  EXPECT_EQ(seen["facts"], "Events3,001Duration1.00 sProcesses1Threads2Lost42 events");
  EXPECT_EQ(seen["notices"], "");
  EXPECT_THAT(text(seen["latency"]), HasSubstr("p50 1.50 µs · p99 1.99 µs · max 900 µs"));
  EXPECT_THAT(text(seen["events"]), HasSubstr("<b>rare</b>"));
  EXPECT_GT(seen["lossPixels"], 100);
  EXPECT_GT(seen["spanPixels"], 1000);
  EXPECT_THAT(text(seen["afterWheel"]), HasSubstr("224 ms from"));
  EXPECT_EQ(seen["afterReset"], seen["window"]);
  EXPECT_EQ(seen["afterDrag"], "250 ms from 0 ns");
  EXPECT_EQ(seen["resultCount"], "1 found");
  EXPECT_THAT(text(seen["detail"]), HasSubstr("app:job: 900 µs at 700.000000 ms in <b>w</b> (11)"));
  EXPECT_THAT(text(seen["detail"]), HasSubstr("</script><img src=x"));
  EXPECT_EQ(seen["tip"], seen["detail"]);
  EXPECT_EQ(seen["foreignElements"], 0);
  EXPECT_EQ(seen["title"], "jobs: Ringtail report");
}

TEST_F(ReportTest, SaysWhenItAggregatesAndKeepsWhatStandsOut) {
  EXPECT_THAT(ok({"report", jobs(), "-o", path("report.html"), "--detail", "50"}),
              HasSubstr("draws only some"));
  const nlohmann::json seen = seen_in_browser("rare");
  EXPECT_THAT(text(seen["notices"]),
              HasSubstr("the longest 50 of 1,000 spans and an even sample of 50 of 1,001 single"));
  EXPECT_THAT(text(seen["facts"]), HasSubstr("Events3,001"));
  EXPECT_THAT(text(seen["latency"]), HasSubstr("1,000 in 2.40 ms"));
  EXPECT_THAT(text(seen["command"]), HasSubstr("ringtail report --begin 1772366400."));
  EXPECT_EQ(seen["resultCount"], "1 found among the 100 in this report");
  EXPECT_THAT(read_file(path("report.html")).value(), HasSubstr("700000000,900000,"));
}

TEST_F(ReportTest, DrawsSpansThatDoNotNestApartEvenInARangeWithoutEvents) {
  SpanTrace trace;
  trace.begin("web:get", 0, "/early");
  trace.begin("web:get", 100, "/late");
  trace.end("web:get", 0, 5000);
  trace.end("web:get", 100, 7000);
  ok({"report", trace.write(path("trace")), "-o", path("report.html"), "--begin", "+1us", "--end",
      "+2us"});
  const nlohmann::json seen = seen_in_browser("early");
  EXPECT_THAT(text(seen["detail"]),
              HasSubstr("web:get: 5.00 µs at -1.000 µs in Overlapping spans"));
  EXPECT_GT(seen["spanPixels"], 1000);
}

TEST_F(ReportTest, OpensWithNoEvents) {
  ok({"report", jobs(), "-o", path("report.html"), "--begin", "+1h"});
  EXPECT_THAT(text(seen_in_browser("job")["notices"]),
              testing::StartsWith("There are no events to show.Warning: no event is in the range"));
}

}  // namespace
}  // namespace ringtail::test
