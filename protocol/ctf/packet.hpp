#pragma once

// The fixed parts of a stream file and its index, as Ringtail's metadata declares them.

#include <array>
#include <bit>
#include <cstdint>

#include "protocol/wire/fields.hpp"

namespace ringtail {

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8,
              "Ringtail records on 64-bit little-endian machines");

using Uuid = std::array<std::uint8_t, 16>;

/// How records begin. Compact is a 5-bit id and 27 bits of time, large a 16-bit id and 32 bits.
/// The highest id of each announces the extended form: a 32-bit id and all 64 bits of time.
enum class RecordHeader : std::uint8_t { compact, large };
RINGTAIL_WIRE_ENUM(RecordHeader, large)

inline constexpr std::uint32_t kCompactExtendedId = 31;
inline constexpr std::uint32_t kLargeExtendedId = 65535;

inline constexpr std::uint32_t kPacketMagic = 0xC1FC1FC1;

/// The `cpu_id` of a per-thread ring's packets.
inline constexpr std::int32_t kNoCpu = -1;

struct [[gnu::packed]] PacketHeader {
  std::uint32_t magic = kPacketMagic;
  Uuid trace{};
  std::uint32_t stream_class = 0;
  std::uint64_t stream_instance = 0;
  std::uint64_t begin_time = 0;
  std::uint64_t end_time = 0;
  std::uint64_t content_bits = 0;
  std::uint64_t packet_bits = 0;
  std::uint64_t sequence = 0;
  /// Events lost in this stream up to the end of the packet, whatever the cause.
  std::uint64_t events_discarded = 0;
  std::int32_t cpu = kNoCpu;
};

}  // namespace ringtail
