#include "apps/analysis/export/perfetto_packets.hpp"

#include "apps/analysis/text/escape.hpp"

namespace ringtail::analysis {

void add_text(Message& message, unsigned field, std::string_view text) {
  // Protocol Buffers' strings must be UTF-8.
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    message.add_string(field, text.data(), text.size());
  } else {
    message.add_string(field, with_invalid_bytes_replaced(text));
  }
}

Message annotation_of(Message& event, const char* name) {
  Message annotation(event, pb_event::kAnnotation);
  annotation.add_string(pb_annotation::kName, name);
  return annotation;
}

void annotate(Message& event, const char* flag) {
  annotation_of(event, flag).add_bool(pb_annotation::kBool, true);
}

void annotate(Message& event, const char* name, std::string_view text) {
  Message annotation = annotation_of(event, name);
  add_text(annotation, pb_annotation::kString, text);
}

std::uint64_t PerfettoPackets::intern(unsigned table, const std::string& text) {
  const auto entry = interned_.emplace(std::pair(table, text), interned_.size() + 1);
  const std::uint64_t id = entry.first->second;
  if (entry.second) {
    write_packet(pb_packet::kNeedsState, [&](Message& packet) {
      Message tables(packet, pb_packet::kInterned);
      Message row(tables, table);
      row.add_uint64(pb_interned::kId, id);
      add_text(row, pb_interned::kName, text);
    });
  }
  return id;
}

}  // namespace ringtail::analysis
