#pragma once

// Writing and reading the header of a record, in the forms that packet.hpp describes.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "protocol/ctf/packet.hpp"

namespace ringtail {

inline constexpr std::size_t kLongestRecordHeader = 14;

/// Room for a header that is written in whole words.
using HeaderBytes = std::array<std::byte, 16>;

/// How the records of one event type begin.
struct HeaderFormat {
  HeaderFormat() = default;
  constexpr HeaderFormat(RecordHeader kind, std::uint32_t event_id) : id(event_id) {
    const bool compact = kind == RecordHeader::compact;
    time_unit = std::uint64_t{compact ? kCompactExtendedId : kLargeExtendedId} + 1;
    short_size = compact ? 4 : 6;
    if (event_id < time_unit - 1) {
      short_gap = std::uint64_t{1} << (compact ? 27 : 32);
    }
  }

  /// The short form in the low `short_size` bytes; the record's fields overwrite the rest.
  std::uint64_t short_form(std::uint64_t time) const { return id | time * time_unit; }

  /// Writes the shortest form that can follow a record at `last_time`, and returns its size.
  std::size_t write(std::uint64_t time, std::uint64_t last_time, HeaderBytes& bytes) const {
    if (time - last_time >= short_gap) {
      return write_extended(time, bytes);
    }
    const std::uint64_t word = short_form(time);
    std::memcpy(bytes.data(), &word, sizeof word);
    return short_size;
  }

  std::size_t write_extended(std::uint64_t time, HeaderBytes& bytes) const {
    const auto escape = static_cast<std::uint16_t>(time_unit - 1);
    const auto whole_id = static_cast<std::uint32_t>(id);
    const std::size_t at = escape_size();
    std::memcpy(bytes.data(), &escape, sizeof escape);
    std::memcpy(bytes.data() + at, &whole_id, sizeof whole_id);
    std::memcpy(bytes.data() + at + sizeof whole_id, &time, sizeof time);
    return at + sizeof whole_id + sizeof time;
  }

  /// Of the id that announces the extended form.
  std::size_t escape_size() const { return time_unit - 1 == kCompactExtendedId ? 1 : 2; }

  std::uint64_t id = 0;
  /// Multiplying by this moves the time above the id.
  std::uint64_t time_unit = 0;
  /// The short form serves when less time than this has passed since the record before.
  std::uint64_t short_gap = 0;
  std::uint64_t short_size = 0;
};

/// What a header says.
struct RecordStart {
  std::uint32_t id = 0;
  std::uint64_t time = 0;
  std::size_t size = 0;
};

/// The header of a record that follows one at `last_time`. Bytes that `record` lacks count as 0.
inline RecordStart read_record_start(RecordHeader kind, std::string_view record,
                                     std::uint64_t last_time) {
  const auto load = [record](auto value, std::size_t at) {
    record.copy(reinterpret_cast<char*>(&value), sizeof value, std::min(at, record.size()));
    return value;
  };
  const HeaderFormat format(kind, 0);
  const std::uint64_t word = load(std::uint64_t{}, 0);
  if (const std::uint64_t id = word % format.time_unit; id != format.time_unit - 1) {
    return {static_cast<std::uint32_t>(id),
            last_time + (word / format.time_unit - last_time) % format.short_gap,
            format.short_size};
  }
  const std::size_t at = format.escape_size();
  return {load(std::uint32_t{}, at), load(std::uint64_t{}, at + 4), at + 12};
}

}  // namespace ringtail
