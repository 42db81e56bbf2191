#pragma once

#include <memory>

#include "actors/model/event_watch.hpp"
#include "actors/model/trigger_store.hpp"
#include "actors/session_directory.hpp"

namespace ringtail::actors {

/// What the parts of the service actor that run triggers all work on.
struct TriggerHost {
  ActorState<ServiceActor>& actor;
  const Environment& environment;
  const SessionDirectory& sessions;
  /// Tells a session that has just been spawned of the running programs.
  std::function<void(const SessionActor&)> introduce_programs;
};

/// The session that records one trigger's event rule. No client can see or name it.
class TriggerWatcher : public std::enable_shared_from_this<TriggerWatcher> {
 public:
  TriggerWatcher(TriggerHost& host, const TriggerRecord& trigger,
                 std::function<void()> on_sighting);

  /// Starts to watch, or with a session in the condition, does as that session does.
  void open(const Answer<Done>& answer);
  void restore(store::StoredSession stored, const Answer<Done>& answer);

  /// Requests wait until the session is open, and are carried out in order.
  void ask(const Request& request, const Answer<Reply>& answer);

  /// Null until it is spawned.
  const SessionActor& actor() const { return actor_; }
  Sightings::Seen take_sightings() { return sightings_->take(); }

 private:
  void create(const SessionConfig* leader, std::int32_t creator_pid, const Answer<Done>& answer);
  void spawn(store::StoredSession stored, OpenSession::Kind kind, std::vector<Request> setup,
             const Answer<Done>& answer);
  void set_up(const std::vector<Request>& steps, std::size_t next, Done so_far,
              const Answer<Done>& answer);
  Answer<Done> then_release(const Answer<Done>& answer);

  TriggerHost& host_;
  TriggerRecord trigger_;
  std::shared_ptr<Sightings> sightings_;
  SessionActor actor_;
  std::optional<Result<>> opened_;
  std::vector<std::pair<Request, Answer<Reply>>> held_;
};

/// A client with these credentials, and no process.
inline Peer peer_of(const Credentials& user) { return {0, user.uid, user.gid, user.groups}; }

}  // namespace ringtail::actors
