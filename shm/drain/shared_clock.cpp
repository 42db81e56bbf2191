#include "shm/drain/shared_clock.hpp"

#include "protocol/os/system.hpp"
#include "shm/ring/clock.hpp"

namespace ringtail::drain {

void SharedClock::give_to(const BufferDrain& stream) const {
  ring::publish(*stream.buffer().view().header, line_);
}

void SharedClock::give_to_all() const {
  for (const auto& stream : streams_) {
    give_to(*stream);
  }
}

void SharedClock::use_monotonic() {
  choice_ = ClockChoice::monotonic;
  uses_tsc_ = false;
  line_ = {};
  give_to_all();
}

std::uint64_t SharedClock::service(std::uint64_t now) {
  constexpr std::uint64_t kSourceCheckPeriodNs = 1'000'000'000;
  // The kernel may give up on the TSC at any time.
  if (now >= next_source_check_) {
    uses_tsc_ = choice_ != ClockChoice::monotonic && ring::kernel_trusts_tsc();
    next_source_check_ = now + kSourceCheckPeriodNs;
  }
  if (uses_tsc_ && now >= next_calibration_) {
    if (const std::optional<ring::ClockSample> sample = ring::sample_clocks()) {
      line_ = calibrator_.update(*sample);
      line_.unordered = choice_ == ClockChoice::unordered;
      give_to_all();
    }
    next_calibration_ = monotonic_ns() + calibrator_.period_ns();
  }
  return uses_tsc_ ? next_calibration_ : UINT64_MAX;
}

}  // namespace ringtail::drain
