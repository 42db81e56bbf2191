#include "shm/sinks/files/file_cycle.hpp"

#include "shm/sinks/files/packet_writer.hpp"

namespace ringtail::sinks {

void FileCycle::place(PacketHeader& header, const std::optional<PacketHeader>& previous,
                      std::size_t bytes) {
  if (file_size != 0 && bytes == 0) {
    // See StreamFiles::has_no_room_before. The opening packet leaves a nanosecond for one that
    // states loss.
    if (previous) {
      header.begin_time = previous->end_time;
    } else if (header.begin_time >= 2) {
      header.end_time = header.begin_time - 1;
      header.begin_time -= 2;
    }
  }
  // Readers order a stream's files by when they begin, so no two may begin together.
  if (file_size != 0 && size != 0 && header.begin_time > begin_time &&
      size + padded_packet_size(size, bytes) > file_size) {
    number = file_count == 0 ? number + 1 : (number + 1) % file_count;
    size = 0;
  }
  if (size == 0) {
    if (const auto reused = records.extract(number)) {
      retired_records += reused.mapped();
    }
    begin_time = header.begin_time;
  }
}

void FileCycle::add(std::size_t bytes, std::uint64_t count) {
  size += padded_packet_size(size, bytes);
  if (file_count != 0) {
    records[number] += count;
  }
}

}  // namespace ringtail::sinks
