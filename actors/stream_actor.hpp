#pragma once

#include "actors/caf_adapter.hpp"
#include "actors/model/channel_gauge.hpp"
#include "actors/session_threads.hpp"
#include "protocol/messages/replies.hpp"

namespace ringtail::actors {

/// What a program needs in order to write to a stream.
struct StreamGrant {
  app::Grant grant;
  SharedFd buffer;
  SharedFd doorbell;
};

/// The answer of a step that has nothing to tell, in a form that `Gather::sum` can add up.
struct Nothing {
  Nothing& operator+=(const Nothing& /*other*/) { return *this; }
};

struct Captures {
  drain::CaptureList parts;
  Captures& operator+=(const Captures& other) {
    parts.insert(parts.end(), other.parts.begin(), other.parts.end());
    return *this;
  }
};

// A channel takes the same messages as its streams, and passes them to one or to all.

/// Sets the stream up, if that has not been done.
struct OpenStream {
  using Reply = StreamGrant;
  enum class Source : std::uint8_t { new_buffer, ring_file, returned };
  drain::StreamSpec spec;
  Source source = Source::new_buffer;
  SharedFd returned;
};

/// Writes out what is left, and gives the rings up.
struct CloseStream {
  using Reply = drain::StreamReport;
  app::BufferId buffer = 0;
};

struct SetRecording {
  using Reply = Nothing;
  bool recording = false;
};

struct ReportCounts {
  using Reply = drain::StreamReport;
  enum class After : std::uint8_t { nothing, flush };
  After after = After::nothing;
};

struct MeasureRings {
  using Reply = ChannelGauge;
  /// Usage is read from shared memory at once. Only the drain thread knows what is written.
  enum class What : std::uint8_t { usage, written };
  What what = What::usage;
};

struct CaptureRings {
  using Reply = Captures;
};

struct ClearRings {
  using Reply = Nothing;
};

/// A consumer stream: one channel's rings for one owner, on their way to one trace. It commands
/// the session's drain thread, and ends when its channel lets go of it.
using StreamActor = Actor<OpenStream, CloseStream, SetRecording, ReportCounts, MeasureRings,
                          CaptureRings, ClearRings>;

StreamActor spawn_stream(caf::actor_system& system, SessionThreads threads, bool recording);

}  // namespace ringtail::actors
