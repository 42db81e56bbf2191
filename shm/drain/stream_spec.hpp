#pragma once

#include <memory>
#include <string>

#include "protocol/messages/program.hpp"
#include "protocol/session/config.hpp"
#include "shm/sinks/trace.hpp"

namespace ringtail::drain {

/// A consumer stream: one buffer, and the trace that its rings go to.
struct StreamSpec {
  app::BufferId buffer = 0;
  Geometry geometry;
  std::shared_ptr<sinks::Trace> trace;
  std::string channel;
  ChannelSettings settings;
  std::uint32_t stream_class = 0;
  /// Above 0 if a daemon had to make another buffer because the last was not returned to it.
  std::uint32_t generation = 0;
  /// When the buffer was made, on CLOCK_MONOTONIC.
  std::uint64_t created_ns = 0;
  /// False if the rings are only read for snapshots.
  bool streams = false;
  /// The file that holds the buffer; empty for sealed memory.
  std::string ring_file;
  /// The uid of the programs that write to it.
  std::uint32_t traced_user = 0;
};

}  // namespace ringtail::drain
