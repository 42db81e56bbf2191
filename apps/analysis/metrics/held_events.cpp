#include "apps/analysis/metrics/held_events.hpp"

#include <algorithm>
#include <cstring>

#include "apps/analysis/source/event_bytes.hpp"

namespace ringtail::analysis::metrics {

HeldEvent::HeldEvent(const reader::Event& event, std::vector<std::uint64_t>& scratch)
    : metadata(event.stream->trace->metadata.get()),
      stream_class(static_cast<std::uint32_t>(event.type->stream->id)) {
  const EventBytes bytes(event, scratch);
  cycles = bytes.cycles;
  bytes.append_extended(record);
}

std::vector<std::string> packets_of(std::vector<HeldEvent> events,
                                    const reader::Metadata& metadata) {
  std::ranges::sort(events, {}, [](const HeldEvent& event) {
    return std::tie(event.stream_class, event.cycles, event.order);
  });
  std::vector<std::string> packets;
  for (auto next = events.begin(); next != events.end();) {
    PacketHeader header{.stream_class = next->stream_class, .begin_time = next->cycles};
    metadata.uuid.copy(reinterpret_cast<char*>(header.trace.data()), header.trace.size());
    std::string& packet = packets.emplace_back(sizeof header, '\0');
    for (; next != events.end() && next->stream_class == header.stream_class; ++next) {
      packet += next->record;
      header.end_time = next->cycles;
    }
    header.content_bits = header.packet_bits = packet.size() * 8;
    std::memcpy(packet.data(), &header, sizeof header);
  }
  return packets;
}

}  // namespace ringtail::analysis::metrics
