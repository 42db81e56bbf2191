#include <random>

#include "apps/analysis/diff/significance.hpp"
#include "tests/e2e/read/span_trace.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

using analysis::Samples;

TEST(Significance, AgreesWithChancesWorkedOutByHand) {
  // Of the 252 ways to choose five of ten, two put them all on one side.
  EXPECT_NEAR(analysis::test_percentile({{1, 5}}, {{2, 5}}, 50).value_or(0), 2.0 / 252, 1e-12);
  EXPECT_EQ(analysis::test_percentile({{1, 4}}, {{2, 4}}, 50), std::nullopt);
  EXPECT_LT(analysis::test_percentile({{1, 10}}, {{2, 30}}, 50).value_or(1), 1e-8);
  EXPECT_EQ(analysis::test_percentile({{1, 50}}, {{1, 50}}, 99), 1);
  EXPECT_NEAR(analysis::test_rates({1, 1}, {9, 1}).value_or(0), 2.0 * 11 / 1024, 1e-12);
  EXPECT_EQ(analysis::test_rates({1'000'000'000, 1}, {2'000'000'000, 2}), 1);
}

TEST(Significance, RarelyTellsApartSamplesOfOneDistribution) {
  std::mt19937_64 random(4);
  std::lognormal_distribution<double> latency(10, 1);
  for (const unsigned percent : {50, 99}) {
    int mistakes = 0;
    for (int trial = 0; trial < 500; ++trial) {
      Samples sides[2];
      for (int index = 0; index < 300; ++index) {
        ++sides[index % 3 == 0 ? 0 : 1][latency(random)];
      }
      const auto chance = analysis::test_percentile(sides[0], sides[1], percent);
      mistakes += chance.value_or(0) < analysis::kSignificance ? 1 : 0;
    }
    EXPECT_LE(mistakes, 10) << percent;
  }
}

class DiffTest : public SpanTraceTest {
 protected:
  struct Service {
    int requests = 400;
    double request_factor = 1;
    /// Of every twentieth request.
    double tail_factor = 1;
    double query_factor = 1;
    int retry_every = 10;
    std::uint64_t queue = 100;
    std::uint64_t lost = 0;
  };

  /// A request each 10 ms, with durations that vary by chance.
  void record(const std::string& directory, const Service& service) {
    SpanTrace run;
    std::lognormal_distribution<double> spread(0, 0.2);
    for (int n = 0; n < service.requests; ++n) {
      const std::uint64_t start = n * 10'000'000ULL;
      const auto span = [&](const char* name, std::uint64_t time, double length) {
        run.span(name, time, time + static_cast<std::uint64_t>(length * spread(random_)),
                 "/search");
      };
      span("web:request", start,
           1e5 * service.request_factor * (n % 20 == 19 ? service.tail_factor : 1));
      span("db:query", start + 5'000'000, 1e4 * service.query_factor);
      span("web:log", start + 6'000'000, 1e3);
      run.event("web:queue", "u64 _counter;", start + 7'000'000)
          .u64(service.queue + random_() % 20);
      if (n % service.retry_every == 0) {
        run.event("web:retry", "", start + 8'000'000);
      }
    }
    run.stream().lose_events(service.lost);
    run.write(path(directory));
  }

  Finished compare(Arguments flags) const {
    flags.insert(flags.begin(), {"diff", path("before"), path("after")});
    return read(flags);
  }
  int status_if(const std::string& condition) const {
    return compare({"--fail-if", condition}).status;
  }
  nlohmann::json compared() const { return nlohmann::json::parse(compare({"--json"}).out); }

 private:
  std::mt19937_64 random_{5};
};

TEST_F(DiffTest, RanksWhatChangedAboveTheNoise) {
  record("before", {});
  record("after", {.request_factor = 1.5, .query_factor = 0.25, .retry_every = 2, .queue = 200});
  const nlohmann::json all = compared();
  expect_members(all["spans"][0], R"({"name":"db:query","verdict":"changed"})");
  expect_members(all["spans"][1], R"({"name":"web:request","verdict":"changed"})");
  expect_members(all["spans"][2], R"({"name":"web:log","verdict":"noise"})");
  EXPECT_NEAR(all["spans"][1]["p50_ns"]["change"].get<double>(), 0.5, 0.1);
  expect_members(all["rates"][0], R"({"name":"web:retry","verdict":"changed","count_after":200})");
  EXPECT_EQ(all["rates"][1]["verdict"], "noise");
  expect_members(all["counters"][0], R"({"name":"web:queue","verdict":"changed"})");
  const Finished text = compare({"--top", "1"});
  EXPECT_EQ(text.status, 0);
  EXPECT_THAT(text.out, HasSubstr("FASTER  db:query\n  and 2 more"));
  EXPECT_THAT(compare({"--noise", "80%"}).out, HasSubstr("noise  db:query"));
  EXPECT_EQ(status_if("web:request p50 +10%"), 1);
  EXPECT_EQ(status_if("web:request p50 +100%"), 0);
  EXPECT_EQ(status_if("web:* p90 +20us"), 1);
  EXPECT_EQ(status_if("db:query p99 +10%"), 0);
  EXPECT_EQ(status_if("db:query p99 -10%"), 1);
  EXPECT_EQ(status_if("web:retry count +100"), 1);
  EXPECT_EQ(status_if("web:queue mean +50%"), 1);
}

TEST_F(DiffTest, TwoRunsOfOneServiceDifferOnlyByNoise) {
  record("before", {});
  record("after", {.requests = 200});
  EXPECT_EQ(compared().dump().find("changed"), std::string::npos) << compared();
  const Finished gated = compare({"--fail-if", "* p99 +0%", "--fail-if", "* p99 -0%"});
  EXPECT_EQ(gated.status, 0);
  EXPECT_THAT(gated.out, HasSubstr("but that is within noise"));
}

TEST_F(DiffTest, TheManualsCommandsFindASlowerTail) {
  record("before", {});
  record("after", {.tail_factor = 10});
  const auto follow = [&](const std::string& block) {
    return in_shell("ringtail() { \"$0\" \"$@\"; }; cd $1\n" + block, path(""));
  };
  const Finished gated = follow(code_block("docs/reading.md", "--fail-if"));
  EXPECT_EQ(gated.status, 1);
  EXPECT_THAT(gated.out, HasSubstr("FAILED 'web:request p99 +10%': the p99 of web:request went"));
  EXPECT_EQ(compared()["spans"][0]["p50_ns"]["verdict"], "noise");
  record("traces", {.tail_factor = 10});
  EXPECT_THAT(follow(code_block("docs/reading.md", "--by url")).out,
              HasSubstr("web:request by url"));
  EXPECT_THAT(follow(code_block("docs/reading.md", "duration_ns > 500000")).out,
              HasSubstr("web:request { url = \"/search\" }"));
}

TEST_F(DiffTest, IsUncertainOfFewSamplesAndOfRatesThatLossCouldExplain) {
  record("before", {.requests = 2});
  record("after", {.requests = 2, .request_factor = 10});
  EXPECT_EQ(compared()["spans"][0]["verdict"], "uncertain");
  EXPECT_EQ(status_if("web:request p99 +10%"), 1);
  record("before", {.retry_every = 2});
  record("after", {.lost = 500});
  expect_members(compared()["rates"][0], R"({"name":"web:retry","verdict":"uncertain"})");
  EXPECT_THAT(compare({}).err, HasSubstr("after: the tracer lost 500 events"));
}

TEST_F(DiffTest, RefusesWhatItCannotCheck) {
  record("before", {});
  trace.span("web:new", 0, 5);
  trace.write(path("after"));
  expect_members(compared()["spans"][0], R"({"name":"web:new","verdict":"new"})");
  EXPECT_EQ(status_if("web:request p99 +10%"), 1);
  EXPECT_THAT(compare({"--fail-if", "web:request p99 +10%"}).err, HasSubstr("only before"));
  EXPECT_THAT(compare({"--fail-if", "web:reqest p99 +1%"}).err, HasSubstr("'web:request'"));
  for (const char* bad : {"", "p99 +1%", "a p99 1%", "a max +1%", "a p99 +5", "a rate +1ms",
                          "a p99 +-1%", "a p99 +nan%"}) {
    EXPECT_EQ(status_if(bad), 2) << bad;
  }
  EXPECT_EQ(read({"diff", path("before")}).status, 2);
}

}  // namespace
}  // namespace ringtail::test
