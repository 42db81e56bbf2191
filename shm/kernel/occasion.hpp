#pragma once

#include <cstdint>

namespace ringtail::kernel {

/// What is about to be done with a session's rings, or has just been.
enum class Occasion : std::uint8_t {
  none,
  before_snapshot,
  /// A rotation or a clearing, after which the rest of the trace must stand alone.
  before_cut,
  after_cut,
  closing,
};

}  // namespace ringtail::kernel
