#pragma once

#include <cstdint>

#include "protocol/session/config.hpp"
#include "shm/drain/buffer_drain.hpp"
#include "shm/ring/calibrator.hpp"

namespace ringtail::drain {

/// Keeps the line from the TSC to CLOCK_MONOTONIC true in the buffers of one session.
class SharedClock {
 public:
  SharedClock(ClockChoice choice, const Streams& streams) : choice_(choice), streams_(streams) {}

  void give_to(const BufferDrain& stream) const;
  /// From now on writers call clock_gettime.
  void use_monotonic();
  void calibrate_soon() { next_calibration_ = 0; }
  /// Does what is due, and returns when to come back.
  std::uint64_t service(std::uint64_t now);

 private:
  void give_to_all() const;

  ClockChoice choice_;
  const Streams& streams_;
  bool uses_tsc_ = false;
  ring::Calibrator calibrator_;
  ring::ClockLine line_;
  std::uint64_t next_calibration_ = 0;
  std::uint64_t next_source_check_ = 0;
};

}  // namespace ringtail::drain
