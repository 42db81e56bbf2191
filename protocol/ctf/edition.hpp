#pragma once

#include <cstddef>
#include <cstdint>

#include "protocol/ctf/packet.hpp"

namespace ringtail {

/// Which chunk or snapshot of a trace a directory holds. Each has a UUID of its own, because
/// babeltrace2 joins the streams of directories that share one, and then fails on packets that
/// overlap or begin together.
struct Edition {
  /// The chunk changes the UUID's first bytes and the snapshot its last, so Ringtail's own reader
  /// can still tell which snapshots repeat each other's events.
  static constexpr std::size_t kChunkBytes = 6;
  static constexpr std::size_t kSharedBySnapshots = 10;

  std::uint64_t chunk = 0;
  std::uint64_t snapshot = 0;
  bool operator==(const Edition&) const = default;

  Uuid uuid_from(Uuid uuid) const {
    for (std::size_t byte = 0; byte < kChunkBytes; ++byte) {
      uuid[byte] ^= static_cast<std::uint8_t>(chunk >> 8 * byte);
      uuid[kSharedBySnapshots + byte] ^= static_cast<std::uint8_t>(snapshot >> 8 * byte);
    }
    return uuid;
  }
};

}  // namespace ringtail
