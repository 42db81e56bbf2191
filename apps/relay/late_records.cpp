#include "apps/relay/live_trace.hpp"
#include "protocol/ctf/reader/trace_reader.hpp"
#include "protocol/ctf/record_header.hpp"
#include "protocol/messages/stream_frames.hpp"

namespace ringtail::relay {

Result<std::string> without_late_records(const LiveTrace& trace, std::string packet,
                                         std::uint64_t floor) {
  const PacketHeader header = stream::header_of(packet);
  const std::size_t size = packet.size();
  if (header.begin_time >= floor) {
    return packet;
  }
  if (!trace.parsed || !trace.parsed->streams.contains(header.stream_class)) {
    return fail(ErrorCode::malformed, "a packet's stream is not declared");
  }
  const bool compact =
      trace.parsed->streams.at(header.stream_class).layout == reader::HeaderLayout::compact;
  const RecordHeader kind = compact ? RecordHeader::compact : RecordHeader::large;
  const auto start_at = [&](std::size_t offset, std::uint64_t previous_time) {
    return read_record_start(kind, std::string_view(packet).substr(offset), previous_time);
  };
  RecordStart start = start_at(sizeof header, header.begin_time);
  if (start.time >= floor) {
    return packet;
  }
  // Only the metadata tells where a record ends.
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
    HeaderBytes later;
    const std::size_t later_size = HeaderFormat(kind, start.id).write_extended(floor, later);
    mended.append(reinterpret_cast<const char*>(later.data()), later_size);
    mended.append(packet, offset + start.size, length - start.size);
    offset += length;
  }
  return mended.append(packet, offset, size - offset);
}

}  // namespace ringtail::relay
