// The arithmetic behind `stats` and the time flags.

#include <cmath>
#include <random>

#include "apps/analysis/model/durations.hpp"
#include "apps/analysis/model/histogram.hpp"
#include "apps/analysis/text/time_text.hpp"
#include "tests/e2e/read/reading_test.hpp"

namespace ringtail::analysis {
namespace {

TEST(Durations, PercentilesAreExactForFewAndCloseForMany) {
  std::mt19937_64 random(1);
  for (const std::size_t count : {1, 2, 1000, 1001, 20'000}) {
    Durations durations;
    std::vector<std::uint64_t> all;
    while (all.size() < count) {
      durations.add(all.emplace_back(random() >> (20 + random() % 44)));
    }
    std::ranges::sort(all);
    EXPECT_EQ(durations.most(), all.back());
    EXPECT_EQ(durations.is_exact(), count <= 1000);
    for (const unsigned percent : {1, 50, 99, 100}) {
      const auto exact = static_cast<double>(all[(count * percent + 99) / 100 - 1]);
      EXPECT_NEAR(static_cast<double>(durations.percentile(percent)), exact,
                  count <= 1000 ? 0 : exact * 0.004);
    }
    const auto bars = durations.bars();
    for (std::size_t bar = 0; bar + 1 < bars.size(); ++bar) {
      EXPECT_EQ(bars[bar].count, std::ranges::lower_bound(all, bars[bar + 1].from) -
                                     std::ranges::lower_bound(all, bars[bar].from));
    }
  }
}

TEST(Histogram, EveryValueIsInItsBucketWhateverTheRange) {
  std::mt19937_64 random(2);
  using Number = Histogram::Number;
  const std::pair<bool, std::function<Number()>> sources[] = {
      {true, [&] { return Number(random() % 5); }},
      {true, [&] { return Number(~std::uint64_t{0} - random() % 100); }},
      {true, [&] { return Number(static_cast<std::int64_t>(random())); }},
      {true, [&] { return Number(random() >> random() % 64); }},
      {false, [&] { return Number(random() % 1000) / 1024e3L - 0.0002L; }},
      {false,
       [&] { return std::ldexp(Number(random() % 3), static_cast<int>(random() % 2000) - 1000); }}};
  for (const auto& [is_integer, next] : sources) {
    Histogram histogram;
    std::vector<Number> all;
    while (all.size() < 500) {
      histogram.add(all.emplace_back(next()), is_integer);
    }
    std::uint64_t total = 0;
    for (const Histogram::Bucket& bucket : histogram.buckets()) {
      total += bucket.count;
      EXPECT_EQ(bucket.count, std::ranges::count_if(all, [&](Number value) {
                  return value >= bucket.from && value < bucket.to;
                }));
    }
    EXPECT_EQ(total, all.size());
    EXPECT_GE(histogram.buckets().size(), 5U);
    EXPECT_LE(histogram.buckets().size(), 70U);
  }
}

TEST(TimeText, DurationsHaveThreeDigits) {
  EXPECT_EQ(duration_text(999), "999 ns");
  EXPECT_EQ(duration_text(9'999), "10.0 us");
  EXPECT_EQ(duration_text(999'999), "1.00 ms");
  EXPECT_EQ(duration_text(7'200'000'000'000), "7200 s");
}

}  // namespace
}  // namespace ringtail::analysis
