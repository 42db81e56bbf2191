#pragma once

#include <optional>

#include "actors/session_core.hpp"

namespace ringtail::actors {

/// The part of a session actor that commands its output as a whole, on the drain thread.
class SessionOutput {
 public:
  explicit SessionOutput(SessionCore& core) : core_(core) {}

  void open(const Answer<Nothing>& answer);

  /// Puts the consumer at `socket` in the output's place, and stores the record. `output_is_ours`
  /// lets it remove the empty directory that this leaves.
  void hand_over(const std::string& socket, const Answer<Done>& answer);

  /// For a session that is restored as stopped.
  void seal();

  /// Puts the record's schedule in force. `on_due` runs on the actor.
  void schedule(std::function<void()> on_due);

  /// Answers with nothing if `condition` does not hold.
  void rotate(drain::Rotation::If condition, const Answer<std::optional<Rotated>>& answer);

  void write_snapshot(Captures copies, const std::vector<SnapshotOutput>& targets,
                      const Answer<SnapshotTaken>& answer);

  void follow(std::uint64_t follower, const Answer<Followed>& answer);

  /// The paths of the processes' traces in the session's own directory, if the catalog has
  /// forgotten some.
  void list_process_traces(const std::function<void(const std::vector<std::string>&)>& next);

  /// Deletes what no stream writes any more: whole traces, and the files of buffers that are gone.
  void clear(const std::vector<std::string>& finished,
             const std::vector<drain::StreamSpec>& orphans, const Answer<Nothing>& answer);

  /// Waits for a receiver as `how` says, and moves what the output has given up from recorded to
  /// lost.
  void settle(sinks::Sink::Settle how, SessionStatus status, const Answer<SessionStatus>& answer);

  /// Once the streams are closed: archives the last chunk of a session that rotates, and lets the
  /// followers have their last answer. `traces` are those that the streams had.
  void finish(const std::vector<std::string>& traces, const std::function<void()>& next);

 private:
  drain::Drain::Ending ending() const;
  void count_shortfall(sinks::Sink::Settle how, SessionStatus status,
                       const Answer<SessionStatus>& answer);
  void await_followers(int turns, const std::function<void()>& next);

  SessionCore& core_;
  SharedFd mark_;
};

}  // namespace ringtail::actors
