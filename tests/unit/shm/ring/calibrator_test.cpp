#include "shm/ring/calibrator.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "shm/ring/clock.hpp"

namespace ringtail::ring {
namespace {

/// A 3 GHz counter, sampled with 30 ns of noise.
struct SimulatedClocks {
  void advance(double by_ns) {
    ns += by_ns;
    ticks += by_ns * ticks_per_ns;
  }
  ClockSample sample() {
    return {static_cast<std::uint64_t>(ticks), static_cast<std::uint64_t>(ns + noise(random))};
  }
  /// How far `line` is from the truth now; nothing if it does not hold now.
  std::optional<double> error_of(const ClockLine& line) const {
    const std::uint64_t elapsed = static_cast<std::uint64_t>(ticks) - line.base_ticks;
    if (elapsed >= line.span_ticks) {
      return std::nullopt;
    }
    return std::abs(static_cast<double>(line.base_ns + (elapsed * line.scale >> kClockScaleBits)) -
                    ns);
  }

  double ns = 1e12;
  double ticks = 5e12;
  double ticks_per_ns = 3;
  std::mt19937 random{7};
  std::uniform_real_distribution<double> noise{-30, 30};
};

TEST(Calibrator, StaysWithinFiveMicrosecondsWhileNtpSlews) {
  SimulatedClocks clocks;
  Calibrator calibrator;
  int lines = 0;
  for (int update = 0; update < 200; ++update) {
    const ClockLine line = calibrator.update(clocks.sample());
    clocks.ticks_per_ns = 3 * (1 + (update / 20 % 2) * 10e-6);
    // Sometimes the drain thread is late.
    clocks.advance(static_cast<double>(calibrator.period_ns()) * (update % 7 == 0 ? 2.9 : 1));
    if (const auto error = clocks.error_of(line)) {
      ++lines;
      EXPECT_LT(*error, 5000) << update;
    }
  }
  EXPECT_EQ(lines, 199);
}

TEST(Calibrator, NeverStepsBackWhenTheKernelsClockSlowsDown) {
  SimulatedClocks clocks;
  Calibrator calibrator;
  ClockLine last;
  for (int update = 0; update < 60; ++update) {
    const ClockLine line = calibrator.update(clocks.sample());
    EXPECT_GE(line.base_ns,
              last.base_ns + ((line.base_ticks - last.base_ticks) * last.scale >> kClockScaleBits));
    last = line;
    clocks.ticks_per_ns = 3 * (1 + (update / 10 % 2) * 400e-6);
    clocks.advance(static_cast<double>(calibrator.period_ns()));
  }
  EXPECT_LT(clocks.error_of(last).value(), 5000);
}

TEST(Calibrator, GivesNoLineAcrossASuspendOrAStall) {
  SimulatedClocks clocks;
  Calibrator calibrator;
  const auto settle = [&] {
    ClockLine line;
    for (int update = 0; update < 10; ++update) {
      clocks.advance(static_cast<double>(calibrator.period_ns()));
      line = calibrator.update(clocks.sample());
    }
    EXPECT_LT(clocks.error_of(line).value(), 200);
    return line;
  };
  const ClockLine before_suspend = settle();
  clocks.advance(1e6);
  clocks.ticks += 3e10;
  EXPECT_FALSE(clocks.error_of(before_suspend));
  EXPECT_EQ(calibrator.update(clocks.sample()).span_ticks, 0U);

  const ClockLine before_stall = settle();
  clocks.advance(2e9);
  EXPECT_FALSE(clocks.error_of(before_stall));
  EXPECT_EQ(calibrator.update(clocks.sample()).span_ticks, 0U);
}

TEST(Clock, FallsBackToTheKernelWithoutALine) {
  BufferHeader header{};
  for (const ClockLine& line :
       {ClockLine{}, ClockLine{.base_ticks = 1, .scale = 1, .span_ticks = 1}}) {
    publish(header, line);
    const std::uint64_t before = monotonic_ns();
    const std::uint64_t now = read_clock(header);
    EXPECT_TRUE(before <= now && now <= monotonic_ns());
  }
}

}  // namespace
}  // namespace ringtail::ring
