#pragma once

// Perfetto's own format: a sequence of TracePacket messages with track events.

#include <algorithm>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <string>

#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis {

// Field numbers, by message.
namespace pb_trace {
inline constexpr unsigned kPacket = 1;
}
namespace pb_packet {
inline constexpr unsigned kTimestamp = 8, kSequence = 10, kEvent = 11, kInterned = 12, kFlags = 13,
                          kTrack = 60;
inline constexpr unsigned kStateCleared = 1, kNeedsState = 2;
}  // namespace pb_packet
namespace pb_interned {
inline constexpr unsigned kEventNames = 2, kAnnotationNames = 3, kId = 1, kName = 2;
}
namespace pb_track {
inline constexpr unsigned kUuid = 1, kName = 2, kProcess = 3, kThread = 4, kParent = 5,
                          kCounter = 8;
inline constexpr unsigned kPid = 1, kTid = 2, kThreadName = 5, kProcessName = 6, kProcessLabel = 8;
}  // namespace pb_track
namespace pb_event {
inline constexpr unsigned kAnnotation = 4, kType = 9, kNameId = 10, kTrack = 11, kCounterValue = 30,
                          kRealCounterValue = 44, kFlow = 47;
inline constexpr unsigned kBegin = 1, kEnd = 2, kInstant = 3, kCounter = 4;
}  // namespace pb_event
namespace pb_annotation {
inline constexpr unsigned kNameId = 1, kBool = 2, kUnsigned = 3, kSigned = 4, kReal = 5,
                          kString = 6, kPointer = 7, kName = 10;
}

using Message = protozero::pbf_writer;

void add_text(Message& message, unsigned field, std::string_view text);

/// An annotation of `event` whose name is not interned.
Message annotation_of(Message& event, const char* name);
void annotate(Message& event, const char* flag);
void annotate(Message& event, const char* name, std::string_view text);

/// Each `write_` argument fills a message, and must not itself write a packet.
class PerfettoPackets {
 public:
  explicit PerfettoPackets(TextBuffer& out) : out_(out) {
    write_packet(pb_packet::kStateCleared, [](Message& /*packet*/) {});
  }

  /// The id of `text` in a table of `pb_interned`.
  std::uint64_t intern(unsigned table, const std::string& text);

  template <class Write>
  void declare_track(std::uint64_t uuid, Write write_content) {
    write_packet(0, [&](Message& packet) {
      Message track(packet, pb_packet::kTrack);
      track.add_uint64(pb_track::kUuid, uuid);
      write_content(track);
    });
  }

  /// `name` is interned, or 0.
  template <class Write>
  void track_event(Time time, unsigned type, std::uint64_t track, std::uint64_t name,
                   Write write_annotations) {
    write_packet(pb_packet::kNeedsState, [&](Message& packet) {
      packet.add_int64(pb_packet::kTimestamp, std::max<Time>(time, 0));
      Message event(packet, pb_packet::kEvent);
      event.add_uint32(pb_event::kType, type);
      event.add_uint64(pb_event::kTrack, track);
      if (name != 0) {
        event.add_uint64(pb_event::kNameId, name);
      }
      write_annotations(event);
    });
  }

 private:
  template <class Write>
  void write_packet(unsigned flags, Write write_content) {
    packet_.clear();
    {
      Message trace(packet_);
      Message packet(trace, pb_trace::kPacket);
      packet.add_uint32(pb_packet::kSequence, 1);
      packet.add_uint32(pb_packet::kFlags, flags);
      write_content(packet);
    }
    out_ << packet_;
  }

  TextBuffer& out_;
  std::string packet_;
  std::map<std::pair<unsigned, std::string>, std::uint64_t> interned_;
};

}  // namespace ringtail::analysis
