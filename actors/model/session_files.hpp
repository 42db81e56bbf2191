#pragma once

// A session's dealings with the file system. These block, so they run on a worker.

#include <string>
#include <vector>

#include "protocol/messages/replies.hpp"
#include "protocol/os/home.hpp"
#include "shm/drain/snapshot.hpp"
#include "shm/store/session_store.hpp"

namespace ringtail::actors {

/// Where the session's SessionStore keeps its files.
std::vector<std::string> store_directories(const Home& home, const store::SessionRecord& record);

/// Makes a new session's directories, and returns its configuration with the paths they got.
/// `output_is_ours` allows another name for an output that exists.
Result<SessionConfig> prepare_session(SessionConfig config, bool output_is_ours);

/// Fails unless snapshots can be written or sent to `output`.
Result<> prepare_snapshot_output(const SessionConfig& config, const SnapshotOutput& output);

/// What killed daemons of this boot have left. What cannot be restored is named in `problems`.
std::vector<store::StoredSession> load_stored_sessions(const Home& home,
                                                       std::vector<std::string>& problems);

/// Writes the session's next snapshot to each target.
Result<SnapshotTaken> write_snapshots(const drain::CaptureList& captures,
                                      const std::vector<SnapshotOutput>& targets,
                                      const store::SessionRecord& record);

}  // namespace ringtail::actors
