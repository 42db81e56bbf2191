#pragma once

// Appends packets so that the file is a whole number of valid packets at every instant.
//
// SIGKILL or a full disk can end a write between any two pages, and readers refuse a trace whose
// last packet is torn. So a packet that crosses a page boundary is made in steps:
//
//   1. grow the file with one empty packet for each page
//   2. make the first of those span them all, which turns the rest into its padding
//   3. write the records into that padding
//   4. write the real header
//
// Steps 2 and 4 stay within one page, because packets are padded so that no header crosses one.

#include <cstdint>
#include <string_view>

#include "protocol/ctf/packet.hpp"
#include "protocol/session/config.hpp"

namespace ringtail::sinks {

/// The size, with padding, of a packet with `record_bytes` that starts at `offset`.
std::uint64_t padded_packet_size(std::uint64_t offset, std::uint64_t record_bytes);

/// Writes at `offset`, the file's end, and fills in the header's sizes. The empty packets repeat
/// `previous`, so they tell a reader nothing new. On failure the file is as it was.
Result<> append_packet(int fd, std::uint64_t offset, const PacketHeader& previous,
                       PacketHeader& header, std::string_view records, OutputMethod method);

}  // namespace ringtail::sinks
