#include "shm/drain/recent.hpp"

#include "protocol/ctf/reader/trace_reader.hpp"

namespace ringtail::drain {
namespace {

std::uint64_t cycles_of(const reader::Event& event) {
  return static_cast<std::uint64_t>(event.time) -
         event.type->stream->clock.value_or(reader::Clock{}).offset;
}

/// A quiet ring's sub-buffer can span hours, so this is the one place where records are parsed.
void drop_old_records(CapturedChunk& copy, const StreamSpec& spec, std::uint64_t since_ns) {
  Result<std::unique_ptr<reader::Metadata>> metadata =
      reader::prepare_metadata(spec.trace->schema());
  if (!metadata) {
    return;
  }
  PacketHeader header{.stream_class = spec.stream_class};
  header.trace = spec.trace->uuid();
  header.begin_time = copy.chunk.begin.time;
  header.end_time = copy.chunk.end.time;
  header.content_bits = header.packet_bits = (sizeof header + copy.bytes.size()) * 8;
  const std::string packet =
      std::string(reinterpret_cast<const char*>(&header), sizeof header) + copy.bytes;
  reader::TraceSet traces;
  traces.add(std::move(*metadata), {{.size = packet.size(), .memory = packet.data()}});
  reader::TraceReader events(traces);
  std::uint64_t old_bytes = 0;
  ring::Cursor& begin = copy.chunk.begin;
  for (const reader::Event* event = events.next();
       event != nullptr && cycles_of(*event) < since_ns && copy.chunk.records() > 1;
       event = events.next()) {
    old_bytes += event->size_in_bits / 8;
    ++begin.records;
    begin.time = cycles_of(*event);
  }
  begin.offset += old_bytes;
  copy.bytes.erase(0, old_bytes);
}

RingCapture recent_part(const RingCapture& ring, const StreamSpec& spec, std::uint64_t since_ns) {
  RingCapture recent{.ring = ring.ring, .start = ring.start, .discards = ring.discards};
  for (const CapturedChunk& copy : ring.chunks) {
    if (copy.chunk.end.time >= since_ns) {
      recent.chunks.push_back(copy);
    }
  }
  if (!recent.chunks.empty() && recent.chunks.front().chunk.begin.time < since_ns) {
    drop_old_records(recent.chunks.front(), spec, since_ns);
  } else if (recent.chunks.empty() && !ring.chunks.empty()) {
    const ring::Cursor& end = ring.chunks.back().chunk.end;
    recent.chunks.push_back({{.begin = end, .end = end}});
  }
  return recent;
}

}  // namespace

CaptureList recent_parts(const CaptureList& captures, std::uint64_t since_ns) {
  CaptureList parts;
  for (const auto& capture : captures) {
    Capture part{.spec = capture->spec, .flaw = capture->flaw};
    for (const RingCapture& ring : capture->rings) {
      part.rings.push_back(recent_part(ring, part.spec, since_ns));
    }
    parts.push_back(std::make_shared<const Capture>(std::move(part)));
  }
  return parts;
}

}  // namespace ringtail::drain
