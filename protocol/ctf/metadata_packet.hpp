#pragma once

#include <array>
#include <cstdint>

#include "protocol/ctf/packet.hpp"

namespace ringtail::ctf {

inline constexpr std::uint32_t kMetadataMagic = 0x75D11D57;

/// What comes before each part of the text in packetized metadata, in the trace's byte order.
struct [[gnu::packed]] MetadataPacketHeader {
  std::uint32_t magic = kMetadataMagic;
  Uuid trace{};
  std::uint32_t checksum = 0;
  std::uint32_t content_bits = 0;
  std::uint32_t packet_bits = 0;
  std::uint8_t compression_scheme = 0;
  std::uint8_t encryption_scheme = 0;
  std::uint8_t checksum_scheme = 0;
  std::uint8_t major = 1;
  std::uint8_t minor = 8;
};

}  // namespace ringtail::ctf
