#include <sys/timex.h>

#include <sstream>

#include "tests/support/tracing.hpp"

namespace ringtail::test {
namespace {

/// How NTP or its like has set the clock's rate, and the offset that it has still to slew away.
std::pair<long, long> clock_steering() {
  timex state{};
  ::adjtimex(&state);
  return {state.tick * 100 * 65536 + state.freq, state.offset};
}

class Timestamps : public TracingTest {
 protected:
  /// Every event's time must lie between the program's own readings of CLOCK_MONOTONIC.
  void check(const std::string& clock, const std::string& header, const Arguments& gaps_us) {
    constexpr std::uint64_t kToleranceNs = 5000;
    const auto steering = clock_steering();
    ok({"create", "times", "-o", path("times"), "--clock", clock});
    ok({"enable-channel", "--header", header, "times"});
    ok({"enable-event", "-c", "times", "core:tick"});
    ok({"start"});
    Arguments command{"core_program", "gaps"};
    command.insert(command.end(), gaps_us.begin(), gaps_us.end());
    std::istringstream readings(run_program(command).out);
    ok({"destroy"});
    // babeltrace2 itself refuses a stream whose time goes back.
    const Lines events = event_lines(path("times"), {"--clock-cycles"});
    ASSERT_EQ(events.size(), 200 * gaps_us.size());
    for (const std::string& event : events) {
      std::uint64_t before = 0;
      std::uint64_t after = 0;
      readings >> before >> after;
      const std::uint64_t time = std::stoull(event.substr(1));
      const bool is_between = before <= time + kToleranceNs && time <= after + kToleranceNs;
      if (!is_between && clock == "auto" && clock_steering() != steering) {
        GTEST_SKIP() << "the machine's clock was steered meanwhile, so the bound does not hold";
      }
      ASSERT_TRUE(is_between) << event << " is not between " << before << " and " << after;
    }
  }

  /// Around the 134 ms that a compact header spans, and across the flush timer.
  const Arguments short_gaps{"0",      "1",      "1000",   "20000",  "133000",
                             "134200", "135000", "269000", "600000", "0"};
};

TEST_F(Timestamps, FollowTheMonotonicClockWithCompactHeaders) {
  check("auto", "compact", short_gaps);
}

TEST_F(Timestamps, FollowItAcrossAGapThatALargeHeaderCannotSpan) {
  check("auto", "large", {"0", "140000", "4400000", "1000"});
}

TEST_F(Timestamps, FollowItWithoutTheTsc) { check("monotonic", "compact", short_gaps); }

}  // namespace
}  // namespace ringtail::test
