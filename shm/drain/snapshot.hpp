#pragma once

#include <deque>
#include <string>
#include <vector>

#include "shm/drain/packet_stream.hpp"
#include "shm/sinks/files/disk_reserve.hpp"

namespace ringtail::drain {

struct CapturedChunk {
  /// Its view of the records is stale; they are in `bytes`.
  ring::Chunk chunk;
  std::string bytes;
};

struct RingCapture {
  std::uint32_t ring = 0;
  /// Where the snapshot counts from.
  Progress start;
  Discards discards;
  /// Oldest first.
  std::deque<CapturedChunk> chunks;
};

/// A copy of what one buffer held. Of one that cannot be had, there is no trace and only a flaw.
struct Capture {
  StreamSpec spec;
  std::vector<RingCapture> rings;
  /// Why events are missing that are not counted; empty if none are.
  std::string flaw;
};

using CaptureList = std::vector<std::shared_ptr<const Capture>>;

/// Writes the captures as traces below `directory`. With a `max_size`, it leaves out the oldest
/// sub-buffers until the stream files fit; it fails if that leaves none. It does the same to spare
/// the disk's reserve, and counts those events as `output_failed`.
Result<Counts> write_snapshot(const CaptureList& captures, const std::string& directory,
                              std::uint64_t max_size, sinks::KeepFree keep_free = 0);

/// The same to any output.
Result<Counts> write_snapshot(const CaptureList& captures, sinks::ActiveSink& target,
                              std::uint64_t max_size);

}  // namespace ringtail::drain
