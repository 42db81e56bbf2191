#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "protocol/session/destination.hpp"
#include "shm/sinks/active_sink.hpp"

namespace ringtail::sinks {

/// All that a sink of any kind is told of its session.
struct SinkRequest {
  Place place;
  std::uint64_t session = 0;
  SessionSettings settings;
  /// Seconds since the epoch.
  std::int64_t created = 0;
  ClockDescription clock;
  /// The chunk that the session believes it is writing.
  std::uint64_t chunk = 0;
  bool has_started = false;
  /// The name of the snapshot, if it is for one.
  std::string snapshot;
  /// The file in which a sender notes what is on its way; empty for none.
  std::string send_log;
  /// Fails unless a receiver answers now, even if it did for an earlier daemon.
  bool must_reach = false;
  /// May be null.
  std::shared_ptr<ChunkObserver> observer;
};

}  // namespace ringtail::sinks
