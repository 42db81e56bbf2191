#include <cstring>

#include "apps/relay/live_trace.hpp"
#include "protocol/ctf/metadata_writer.hpp"
#include "protocol/ctf/reader/trace_reader.hpp"
#include "protocol/stream/frames.hpp"

namespace ringtail::relay {
namespace {

/// A record's header, in either of the forms of packet.hpp.
struct RecordStart {
  std::uint32_t id = 0;
  std::uint64_t time = 0;
  std::size_t size = 0;
};

template <class T>
T load_at(std::string_view bytes, std::size_t offset) {
  T value = 0;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value, std::min(offset, bytes.size()));
  return value;
}

RecordStart read_start(std::string_view record, bool compact, std::uint64_t previous_time) {
  const unsigned id_bits = compact ? 5 : 16;
  const std::uint32_t escape = compact ? kCompactExtendedId : kLargeExtendedId;
  const std::uint64_t time_mask = (std::uint64_t{1} << (compact ? 27 : 32)) - 1;
  const auto word = load_at<std::uint64_t>(record, 0);
  if (const auto id = static_cast<std::uint32_t>(word & escape); id != escape) {
    return {id, previous_time + (((word >> id_bits) - previous_time) & time_mask),
            compact ? 4U : 6U};
  }
  const std::size_t escape_size = compact ? 1 : 2;
  return {load_at<std::uint32_t>(record, escape_size),
          load_at<std::uint64_t>(record, escape_size + 4), escape_size + 12};
}

std::string extended_start(std::uint32_t id, std::uint64_t time, bool compact) {
  std::string bytes = compact ? std::string(1, kCompactExtendedId) : "\xff\xff";
  bytes.append(reinterpret_cast<const char*>(&id), sizeof id);
  return bytes.append(reinterpret_cast<const char*>(&time), sizeof time);
}

}  // namespace

Result<std::string> without_late_records(LiveTrace& trace, std::string packet,
                                         std::uint64_t floor) {
  const PacketHeader header = stream::header_of(packet);
  const std::size_t size = packet.size();
  if (header.begin_time >= floor) {
    return packet;
  }
  const bool compact = trace.metadata.find(stream_declaration(
                           header.stream_class, RecordHeader::compact)) != std::string::npos;
  const auto start_at = [&](std::size_t offset, std::uint64_t previous_time) {
    return read_start(std::string_view(packet).substr(offset), compact, previous_time);
  };
  RecordStart start = start_at(sizeof header, header.begin_time);
  if (start.time >= floor) {
    return packet;
  }
  // Only the metadata tells where a record ends.
  if (!trace.parsed) {
    RINGTAIL_LET(parsed, reader::parse_metadata(trace.metadata));
    trace.parsed = std::move(parsed);
  }
  packet.append(reader::kSlackBytes, '\0');
  reader::TraceSet traces;
  traces.add(trace.parsed, {{.path = trace.path, .size = size, .memory = packet.data()}});
  reader::TraceReader events(traces);
  std::string mended = packet.substr(0, sizeof header);
  std::size_t offset = sizeof header;
  for (; offset < size && start.time < floor; start = start_at(offset, start.time)) {
    const reader::Event* event = events.next();
    const std::size_t length = event != nullptr ? event->size_in_bits / 8 : 0;
    if (length < start.size || length > size - offset) {
      return fail(ErrorCode::malformed, "a packet's records cannot be read");
    }
    mended += extended_start(start.id, floor, compact);
    mended.append(packet, offset + start.size, length - start.size);
    offset += length;
  }
  return mended.append(packet, offset, size - offset);
}

}  // namespace ringtail::relay
