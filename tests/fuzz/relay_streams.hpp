#pragma once

// What a sender says in a short live session, for the fuzz targets of both of the relay's
// protocols.

#include <string>

#include "protocol/ctf/tsdl_writer.hpp"
#include "protocol/messages/stream_frames.hpp"

namespace ringtail::test {

inline std::string sample_greeting() {
  return stream::encode_frame(0, stream::Hello{1, "host", "s", "0", "path", "", 1000});
}

/// The second packet's records are late.
inline std::string sample_stream() {
  const stream::StreamName name{"ust/t", "c_0", 4096, 2};
  const EventSchema event{.name = "e", .fields = {{.name = "text", .shape = Shape::string}}};
  const std::string records("\x20\0\0\0a\0\x40\0\0\0b\0", 12);
  const std::uint64_t bits = (sizeof(PacketHeader) + records.size()) * 8;
  std::string bytes = stream::encode_frame(
      1, stream::Metadata{name.trace},
      ctf::to_tsdl(ctf::TraceSchema{ctf::trace_declaration({}, {}),
                                    {ctf::stream_declaration(0, RecordHeader::compact),
                                     ctf::event_declaration(0, 0, event, {})}}));
  for (const std::uint64_t sequence : {0, 1}) {
    const PacketHeader header{.end_time = 2,
                              .content_bits = bits,
                              .packet_bits = bits,
                              .sequence = sequence,
                              .events_discarded = sequence};
    bytes += stream::encode_frame(2 + 2 * sequence, stream::Packet{name, 0, sequence, 2},
                                  stream::bytes_of(header), records);
    bytes += stream::encode_frame(3 + 2 * sequence, stream::Watermark{1000});
  }
  return bytes + stream::encode_frame(6, stream::CloseStream{name});
}

}  // namespace ringtail::test
