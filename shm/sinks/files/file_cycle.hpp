#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "protocol/ctf/packet.hpp"

namespace ringtail::sinks {

/// Which of a stream's files each packet goes to, and how many records the reuse of files costs.
/// It follows from the packets alone, so a sender knows what its relay overwrites.
struct FileCycle {
  /// Moves on to the next file if a packet with `bytes` of records needs that, and gives a packet
  /// without any the times that readers can order.
  void place(PacketHeader& header, const std::optional<PacketHeader>& previous, std::size_t bytes);

  /// The packet that was placed last has been written.
  void add(std::size_t bytes, std::uint64_t count);

  /// The channel's `tracefile_size` and `tracefile_count`.
  std::uint64_t file_size = 0;
  std::uint32_t file_count = 0;
  /// Of the present file, with the time at which its first packet begins.
  std::uint64_t number = 0;
  std::uint64_t size = 0;
  std::uint64_t begin_time = 0;
  /// By file number, if files are reused.
  std::map<std::uint64_t, std::uint64_t> records;
  std::uint64_t retired_records = 0;
};

}  // namespace ringtail::sinks
