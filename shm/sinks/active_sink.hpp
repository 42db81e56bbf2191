#pragma once

#include <cstdint>
#include <memory>

#include "shm/sinks/sink.hpp"

namespace ringtail::sinks {

/// A sink, and the chunk that is being written to it. All of a session's streams share one.
struct ActiveSink {
  /// Null if the rings are only read for snapshots.
  std::unique_ptr<Sink> sink;
  /// From 0; each rotation counts up.
  std::uint64_t chunk = 0;
  std::uint64_t chunk_bytes = 0;
};

}  // namespace ringtail::sinks
