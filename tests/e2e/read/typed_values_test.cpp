// Sizes, durations and times as people type them.

#include <gmock/gmock.h>

#include <cstdlib>
#include <ctime>

#include "apps/analysis/source/typed_time.hpp"
#include "protocol/wire/amounts.hpp"

namespace ringtail::test {
namespace {

using namespace std::chrono_literals;

template <class Number>
using Spellings = std::vector<std::pair<Number, std::vector<const char*>>>;

template <class Number, class Parse>
void expect_values(Parse parse, const Spellings<Number>& table) {
  for (const auto& [value, texts] : table) {
    for (const char* text : texts) {
      const Result<Number> parsed = parse(text);
      ASSERT_TRUE(parsed) << parsed.error().message;
      EXPECT_EQ(*parsed, value) << text;
    }
  }
}

template <class Parse>
void expect_refusals(Parse parse, const Spellings<const char*>& table) {
  for (const auto& [cause, texts] : table) {
    for (const char* text : texts) {
      const auto parsed = parse(text);
      ASSERT_FALSE(parsed) << text;
      EXPECT_EQ(parsed.error().code, ErrorCode::usage);
      EXPECT_THAT(parsed.error().message, testing::HasSubstr(cause));
    }
  }
}

TEST(TypedValues, Sizes) {
  expect_values<std::uint64_t>(
      parse_size, {{4 << 20,
                    {"4M", "4m", "4MB", "4mb", "4MiB", "4Mi", "4 MiB", " 4\u00a0MiB\r\n", "4096k",
                     "0x400000", "0x4M", "4,194,304", "4_194_304 bytes", "+4.0M"}},
                   {3 << 19, {"1.5M", "1,5M", "1.500M", "1536 KB"}},
                   {1'153'433, {"1.1 MiB"}},
                   {4096, {"4096", "04096", "4,096", "4096B", "4.096e3"}},
                   {0x1b, {"0x1B"}},
                   {1ULL << 39, {".5T"}},
                   {INT64_MAX, {"9223372036854775807"}}});
  expect_refusals(parse_size,
                  {{"is not a size",
                    {"", "M", ".", "4x", "4 4", "4M4k", "0x", "1..5M", "1_0", "4 k b", "1e", "4s"}},
                   {"negative", {"-4M"}},
                   {"finer", {"1.5", "0.0001k"}},
                   {"may mark thousands or a fraction", {"1,500M", "4.096"}},
                   {"too large",
                    {"9223372036854775808", "8388608T", "1e400", "0x10000000000000000",
                     "99999999999999999999999999999999999999999999k"}}});
}

TEST(TypedValues, Durations) {
  const auto parse = [](const char* text) { return parse_duration(text, 1us, 1us); };
  expect_values<std::uint64_t>(parse, {{1'500'000,
                                        {"1500000", "1.5s", "1,5 s", "1500ms", "1.5 Seconds",
                                         "1s500ms", "1.5e6", "1500000\u00b5s", "1500000000ns"}},
                                       {120'000'000, {"2m", "2min", "2 minutes", "1min 60s"}},
                                       {86'400'000'000, {"1d", "24h", "23h60m", "1 day"}},
                                       {0, {"0", "0s"}},
                                       {INT64_MAX, {"9223372036854775807"}}});
  expect_refusals(parse,
                  {{"500 (microseconds)", {"", "s", "1y", "1s1h", "1s1s", "1h30", "1:30", "4MiB"}},
                   {"minutes or months", {"1M"}},
                   {"may mark thousands or a fraction", {"1,500s"}},
                   {"finer", {"1.5", "400ns"}},
                   {"too large", {"1e12d"}}});
}

TEST(TypedValues, WholeNumbers) {
  const auto parse = [](const char* text) { return parse_whole_number(text, UINT32_MAX); };
  expect_values<std::uint64_t>(parse,
                               {{1000, {"1000", "1,000", "1'000", "1e3", "0x3e8", "1000.0"}}});
  expect_refusals(parse, {{"is not a whole number", {"1.5", "1k", "-1", "1,00,0"}},
                          {"ambiguous", {"1.000"}},
                          {"too large", {"4294967296"}}});
}

/// In central Europe, where summer time ends on 2026-10-25.
class TypedTimes : public testing::Test {
 protected:
  static constexpr std::int64_t kSecond = 1'000'000'000;
  /// 2026-03-01 13:00 there.
  static constexpr std::int64_t kOnePm = 1'772'366'400 * kSecond;

  void SetUp() override {
    if (const char* zone = std::getenv("TZ")) {
      zone_before_ = zone;
    }
    ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    ::tzset();
  }
  void TearDown() override {
    zone_before_ ? ::setenv("TZ", zone_before_->c_str(), 1) : ::unsetenv("TZ");
    ::tzset();
  }

  static auto in_trace(std::int64_t first, std::int64_t seconds = 600) {
    return [=](const char* text) {
      return analysis::parse_time(text, {first, [=] { return first + seconds * kSecond; }});
    };
  }

 private:
  std::optional<std::string> zone_before_;
};

TEST_F(TypedTimes, EverySpellingGivesTheSameMoment) {
  expect_values<std::int64_t>(
      in_trace(kOnePm),
      {{kOnePm + 60 * kSecond,
        {"13:01",
         "1:01 PM",
         "12:01Z",
         "2026-03-01 13:01",
         "2026/03/01 13:01",
         "2026-03-01T12:01:00Z",
         "2026-03-01t12:01:00z",
         "2026-03-01T14:01:00+02:00",
         "2026-03-01 06:31:00 -0530",
         "2026-03-01T14:01+02",
         "2026-03-01 12:01:00 UTC",
         "20260301T120100Z",
         "20260301-130100",
         "1772366460",
         "@1772366460",
         "1772366460000",
         "1772366460000000",
         "1.77236646e+18",
         "1772366460s",
         "+60",
         "+1m",
         "+1min",
         "1min",
         " 60s\n"}},
       {kOnePm + 250'000'001,
        {"13:00:00.250000001", "[13:00:00.250000001]", "2026-03-01T12:00:00,250000001Z",
         "1772366400.250000001", "1772366400250000001", "1772366400250000001ns", "+250.000001ms"}},
       {kOnePm - 13 * 3600 * kSecond, {"2026-03-01", "00:00"}},
       {5 * kSecond, {"5"}},
       {-kSecond / 2, {"-0.5"}}});
}

TEST_F(TypedTimes, WhatIsAmbiguousOrWrongIsNamed) {
  expect_refusals(
      in_trace(kOnePm),
      {{"is not a time",
        {"", "+", "-", "+s", "noon", "25:00", "12:00.5", "+-1", "12:00:00x", "2026-13-01"}},
       {"finer", {"+1.5ns", "1.0000000001", "12:00:00.0000000001"}},
       {"a day that exists", {"2026-02-30", "9999-01-01"}},
       {"the day or the month", {"01/02/2026", "01.02.2026 13:00"}},
       {"zones share names", {"2026-03-01 13:00 CST"}},
       {"count back", {"-5s"}},
       {"too large", {"99999999999999999999", "+20000w"}}});
  expect_refusals(in_trace(5 * kSecond), {{"write +6s", {"6s"}}});
  expect_values<std::int64_t>(in_trace(5 * kSecond),
                              {{60 * kSecond, {"60", "60000000000", "60000000000ns"}}});
}

TEST_F(TypedTimes, TheTraceSettlesTheDayAndTheRepeatedHour) {
  const std::int64_t midnight = kOnePm + 11 * 3600 * kSecond;
  const auto across = in_trace(midnight - 60 * kSecond);
  EXPECT_EQ(across("00:01"), midnight + 60 * kSecond);
  EXPECT_EQ(across("23:58"), midnight - 120 * kSecond);
  EXPECT_EQ(in_trace(midnight - 60 * kSecond, 30)("00:00"), midnight - 86'400 * kSecond);
  const std::int64_t summer = across("2026-10-25T02:30+02:00").value();
  for (const std::int64_t moment : {summer, summer + 3600 * kSecond}) {
    EXPECT_EQ(in_trace(moment - kSecond)("02:30"), moment);
  }
}

}  // namespace
}  // namespace ringtail::test
