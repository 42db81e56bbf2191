#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/runtime/environment.hpp"
#include "actors/session/command_queue.hpp"
#include "actors/session/session_files.hpp"
#include "shm/drain/drain.hpp"

namespace ringtail::actors {

/// Commands a session's output as a whole. What may wait long, for a receiver or a snapshot's disk,
/// runs on a thread that nothing else needs, and lends the command's turn meanwhile.
class SessionOutput {
 public:
  struct Setup {
    worker::Worker<drain::Drain> drain;
    std::shared_ptr<worker::JobQueue> store_thread;
    std::shared_ptr<sinks::ChunkObserver> observer;
  };
  SessionOutput(ActorContext& actor, CommandQueue& queue, const Environment& environment,
                const Credentials& owner, Setup setup);

  /// For a new session: its configuration with the paths that it got. If `is_ours`, the daemon has
  /// chosen the directory, and removes it should it stay empty.
  Task<SessionConfig> prepare(SessionConfig config, bool is_ours);
  /// Makes this daemon the only one that reads the rings in `shm_path`, if that is not empty.
  Task<> lock_rings(std::string shm_path);
  Task<> open(const store::SessionRecord& record);
  /// From the place that `before` names to that of `record`.
  Task<> hand_over(SessionSettings before, store::SessionRecord record, drain::Ending ending);

  /// For a command that needs nothing else.
  template <class Command>
  Task<typename Command::Reply> on_drain(Command command) {
    return actor_.run(drain_, std::move(command));
  }

  Task<> try_snapshot_output(SessionConfig config, SnapshotOutput output);
  Task<SnapshotTaken> write_snapshots(SessionFiles::WriteSnapshots write);

  /// Waits for a receiver as `how` says. `ending` is as in drain::BeginSettling.
  Task<sinks::Shortfall> settle(sinks::Sink::Settle how, std::optional<drain::Ending> ending);
  /// Gives the followers a moment to ask for their last answer.
  Task<> end_followers();
  Task<> remove_if_unused(std::string directory);

 private:
  sinks::SinkRequest request_for(const store::SessionRecord& record) const;
  template <class Command>
  Task<typename Command::Reply> run_slowly(Command command);

  ActorContext& actor_;
  CommandQueue& queue_;
  Home home_;
  worker::Worker<drain::Drain> drain_;
  worker::Worker<SessionFiles> files_;
  LazyWorker<SessionFiles> slow_files_;
  std::shared_ptr<sinks::ChunkObserver> observer_;
  bool directory_is_ours_ = false;
  SharedFd rings_lock_;
};

}  // namespace ringtail::actors
