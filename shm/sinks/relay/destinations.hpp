#pragma once

// A session's ways to a relay or an outside consumer. They wait for the first connection, and must
// run with the rights of the session's owner.

#include <functional>
#include <string>

#include "shm/drain/snapshot.hpp"
#include "shm/sinks/active_sink.hpp"
#include "shm/store/session_store.hpp"

namespace ringtail::sinks {

enum class Reach : std::uint8_t { now, unless_restored };

/// Where a session with a destination streams to. Its send_log goes in `state_directory`.
/// `on_chunk` is given the URL of each chunk that has arrived whole, on another thread.
Result<ActiveSink> open_destination(const store::SessionRecord& record,
                                    const std::string& state_directory, Reach reach,
                                    std::function<void(const std::string&)> on_chunk);

/// Fails unless snapshots could be sent to `destination` now.
Result<> try_destination(const SessionConfig& config, const Destination& destination);

struct SentSnapshot {
  std::string url;
  Counts counts;
};

/// Sends the snapshot called `name`, and fails unless all of it has arrived.
Result<SentSnapshot> send_snapshot(const store::SessionRecord& record,
                                   const drain::CaptureList& captures, const SnapshotOutput& target,
                                   const std::string& name);

}  // namespace ringtail::sinks
