#include "tests/e2e/core/flood.hpp"
#include "tests/support/tracing.hpp"

namespace ringtail::test {
namespace {

constexpr std::uint32_t kWriters = 8;
constexpr std::uint32_t kEventsPerWriter = kSanitized ? 50'000 : 1'250'000;
constexpr std::uint64_t kFlood = std::uint64_t{kWriters} * kEventsPerWriter;

class Flood : public TracingTest {
 protected:
  /// Four threads in each of two processes; returns the session's counts, checked against the
  /// trace.
  Counts flood(const Arguments& channel, const Environment& more = {}) {
    const std::string trace = start_session("flood", "core:*", channel);
    const std::string events = std::to_string(kEventsPerWriter);
    Process first = start_program({"core_program", "flood", "0", "4", events}, more);
    Process second = start_program({"core_program", "flood", "4", "4", events}, more);
    EXPECT_EQ(first.wait().status + second.wait().status, 0);
    ok({"stop"});
    const Counts total = counts();
    EXPECT_EQ(total.recorded + total.lost.total(), kFlood);
    EXPECT_EQ(verify_flood(trace), total.recorded);
    if (total.lost.total() > 0) {
      EXPECT_EQ(discarded_events(trace), total.lost.total());
    }
    return total;
  }

  const Environment no_rseq{"GLIBC_TUNABLES=glibc.pthread.rseq=0"};
};

TEST_F(Flood, EveryValueOfTenMillionEventsIsReadBack) {
  // A ring holds them all, however slow the disk is.
  EXPECT_EQ(flood({"--subbuf-size=8M", "--num-subbuf=32"}).recorded, kFlood);
}

TEST_F(Flood, TinyBuffersDiscardAndCountExactly) {
  EXPECT_GT(flood({"--subbuf-size=4k", "--num-subbuf=2", "--read-timer=2000"}).lost.full, 0U);
}

TEST_F(Flood, TinyBuffersOverwriteAndCountExactly) {
  EXPECT_GT(flood({"--subbuf-size=4k", "--num-subbuf=2", "--read-timer=2000", "--overwrite"})
                .lost.overwritten,
            0U);
}

TEST_F(Flood, WithoutRseqEachThreadHasARingAndCountsExactly) {
  EXPECT_GT(flood({"--subbuf-size=4k", "--num-subbuf=2", "--read-timer=5000"}, no_rseq).lost.full,
            0U);
  EXPECT_NE(event_lines(path("flood")).at(0).find("cpu_id = -1"), std::string::npos);
}

TEST_F(Flood, WithoutRseqOverwritingCountsExactly) {
  EXPECT_GT(
      flood({"--subbuf-size=4k", "--num-subbuf=2", "--read-timer=5000", "--overwrite"}, no_rseq)
          .lost.overwritten,
      0U);
}

using RecordHeaders = TracingTest;

TEST_F(RecordHeaders, CarryIdsBeyondTheirShortForm) {
  std::map<std::string, std::uint64_t> bytes;
  for (const std::string header : {"compact", "large"}) {
    const std::string trace = start_session(header, "types:*", {"--header", header});
    ASSERT_EQ(run_program({"core_program", "types"}).status, 0);
    ok({"stop"});
    bytes[header] = counts().bytes;
    const Lines events = bare_events(trace);
    ASSERT_EQ(events.size(), 36U);
    for (int n = 0; n < 36; ++n) {
      EXPECT_EQ(events[n], "types:" + std::string(1, static_cast<char>('a' + n / 4)) +
                               std::to_string(n % 4) + ": { n = " + std::to_string(n) + " }");
    }
  }
  EXPECT_NE(bytes["compact"], bytes["large"]);
}

}  // namespace
}  // namespace ringtail::test
