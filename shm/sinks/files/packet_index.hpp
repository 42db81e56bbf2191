#pragma once

// Writing and mending the index of a stream file; see protocol/ctf/packet_index.hpp.

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/ctf/packet.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::sinks {

/// Adds entry `number`, counted from 0, for the packet at `offset` in the stream file.
Result<> append_to_index(const std::string& path, std::uint64_t number, std::uint64_t offset,
                         const PacketHeader& packet);

struct WholePackets {
  std::uint64_t count = 0;
  std::uint64_t size = 0;
  std::optional<PacketHeader> first;
  std::optional<PacketHeader> last;
  /// The bytes that followed them.
  std::uint64_t cut = 0;
};

/// Cuts an unfinished last packet from a stream file, and writes its index again. Fails, and
/// changes nothing, if the file is not Ringtail's or is damaged anywhere else.
Result<WholePackets> mend_stream_file(const std::string& directory, const std::string& name);

}  // namespace ringtail::sinks
