#pragma once

#include <string_view>
#include <vector>

#include "protocol/ctf/reader/event.hpp"
#include "protocol/ctf/record_header.hpp"

namespace ringtail::analysis {

/// An event as it is stored, for writing it elsewhere. It must have one of LTTng's two headers, and
/// a clock that counts nanoseconds. The views are valid as long as the event.
struct EventBytes {
  /// `scratch` only saves an allocation.
  EventBytes(const reader::Event& event, std::vector<std::uint64_t>& scratch)
      : format(event.type->stream->layout == reader::HeaderLayout::compact ? RecordHeader::compact
                                                                           : RecordHeader::large,
               static_cast<std::uint32_t>(event.type->id)),
        cycles(cycles_at(*event.type->stream, event.time)) {
    const std::uint64_t after_header = event.anchors[0];
    std::uint64_t end = after_header;
    scratch.resize(event.type->plan.anchor_count());
    event.type->plan.run(event.bits, end, scratch.data());
    const std::uint64_t begin = reader::align_up(end - event.size_in_bits, 8);
    header = {event.bits.at(begin), (after_header - begin) / 8};
    fields = {event.bits.at(after_header), (end - after_header + 7) / 8};
    spare_bits = reader::align_up(end, 8) - end;
  }

  static std::uint64_t cycles_at(const reader::StreamClass& stream, reader::Time time) {
    return static_cast<std::uint64_t>(time) - stream.clock.value_or(reader::Clock{}).offset;
  }

  /// Whether its header still tells its time if it comes after `last_cycles`.
  bool can_follow(std::uint64_t last_cycles) const {
    return header.size() > format.short_size || cycles - last_cycles < format.short_gap;
  }

  /// With the header that has the whole time, and so can follow anything.
  void append_extended(std::string& out) const {
    HeaderBytes bytes;
    const std::size_t size = format.write_extended(cycles, bytes);
    out.append(reinterpret_cast<const char*>(bytes.data()), size).append(fields);
  }

  HeaderFormat format;
  std::uint64_t cycles;
  std::string_view header;
  /// The contexts and the payload.
  std::string_view fields;
  /// At the end of their last byte.
  std::uint64_t spare_bits = 0;
};

}  // namespace ringtail::analysis
