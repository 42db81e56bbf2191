#pragma once

#include <cstdint>

namespace ringtail::kernel {

/// What is about to be done with a session's rings, or has just been.
struct Occasion {
  enum class Kind : std::uint8_t {
    none,
    before_snapshot,
    /// A rotation or a clearing, after which the rest of the trace must stand alone.
    before_cut,
    after_cut,
    closing,
  };

  Kind kind = Kind::none;
  /// If not 0, the snapshot will leave out what is older.
  std::uint64_t since_ns = 0;
};

}  // namespace ringtail::kernel
