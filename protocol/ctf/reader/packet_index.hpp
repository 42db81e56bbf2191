#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/ctf/reader/metadata.hpp"

namespace ringtail::reader {

struct IndexedPacket {
  std::uint64_t offset = 0;
  /// In cycles.
  std::uint64_t end = 0;
};

/// The last packet that ends before `time`, according to the index of a stream file. An index may
/// be missing, short or wrong, so the caller checks the answer against the packet.
std::optional<IndexedPacket> last_packet_before(const std::string& stream_path, const Clock& clock,
                                                Time time);

}  // namespace ringtail::reader
