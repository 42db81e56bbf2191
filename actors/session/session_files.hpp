#pragma once

// A session's dealings with the places that its owner chose. These block.

#include <memory>
#include <string>
#include <vector>

#include "protocol/messages/replies.hpp"
#include "protocol/os/home.hpp"
#include "shm/drain/snapshot.hpp"
#include "shm/sinks/sink_request.hpp"
#include "shm/store/session_store.hpp"

namespace ringtail::actors {

/// For a sink of the session's at `place`, with no send log and no observer.
sinks::SinkRequest sink_request(const store::SessionRecord& record, Place place);

/// What killed daemons of this boot have left. What cannot be restored is named in `problems`.
std::vector<store::StoredSession> load_stored_sessions(const Home& home,
                                                       std::vector<std::string>& problems);

/// A worker's. It does everything with the owner's rights.
class SessionFiles {
 public:
  /// Makes a new session's directories, and replies with its configuration with the paths they got.
  struct Prepare {
    using Reply = SessionConfig;
    SessionConfig config;
    /// Allows another name for an output that exists.
    bool output_is_ours = false;
  };
  struct LockRings {
    using Reply = SharedFd;
    std::string shm_path;
  };
  /// Fails unless snapshots can be written or sent to `output`.
  struct TrySnapshotOutput {
    using Reply = void;
    SessionConfig config;
    SnapshotOutput output;
  };
  /// Writes the session's next snapshot to each target.
  struct WriteSnapshots {
    using Reply = SnapshotTaken;
    drain::CaptureList captures;
    std::vector<SnapshotOutput> targets;
    store::SessionRecord record;
    /// As in request::RecordSnapshot.
    std::uint64_t since_ns = 0;
  };
  struct AwaitBacklog {
    using Reply = void;
    std::shared_ptr<sinks::Backlog> backlog;
  };
  struct FinishSink {
    using Reply = void;
    std::shared_ptr<sinks::Sink> sink;
  };
  struct RemoveIfEmpty {
    using Reply = void;
    std::string directory;
  };

  explicit SessionFiles(Credentials owner) : owner_(std::move(owner)) {}

  template <class Command>
  Result<typename Command::Reply> handle(const Command& command) const {
    RINGTAIL_LET(rights, ActingAs::user(owner_));
    return carry_out(command);
  }

 private:
  static Result<SessionConfig> carry_out(const Prepare& prepare);
  static Result<SharedFd> carry_out(const LockRings& lock);
  static Result<> carry_out(const TrySnapshotOutput& trial);
  static Result<SnapshotTaken> carry_out(const WriteSnapshots& write);
  static Result<> carry_out(const AwaitBacklog& await);
  static Result<> carry_out(const FinishSink& finish);
  static Result<> carry_out(const RemoveIfEmpty& remove);

  Credentials owner_;
};

}  // namespace ringtail::actors
