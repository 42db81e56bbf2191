#pragma once

#include <memory>
#include <vector>

#include "actors/session/session_table.hpp"
#include "actors/trigger/trigger_store.hpp"
#include "actors/trigger/watch.hpp"

namespace ringtail::actors {

/// The session that records one trigger's event rule. No client can see or name it.
class RuleSession {
 public:
  RuleSession(ActorContext& actor, Environment environment, AppRegistry programs,
              TriggerRecord trigger, std::shared_ptr<PendingFirings> firings);

  /// Starts to watch, or with a session in the condition, does as that session does.
  Task<Done> open(std::shared_ptr<const SessionTable> sessions);
  /// Until programs may connect; it goes on opening.
  Task<> restore(store::StoredSession stored);

  /// Until it is open, or has failed to.
  Task<> opened();
  /// Requests wait for that, and are carried out in order.
  Task<Reply> ask(Request request);

 private:
  Task<Done> create(std::shared_ptr<const SessionTable> sessions);
  Task<> spawn(store::StoredSession stored, SessionSetup::Origin origin);
  Task<Done> set_up(Task<> spawned, std::vector<Request> requests);
  Task<Done> finish_opening(Task<Done> opening);

  ActorContext& actor_;
  Environment environment_;
  AppRegistry programs_;
  TriggerRecord trigger_;
  std::shared_ptr<PendingFirings> firings_;
  SessionActor session_;
  Gate opened_;
  Result<> outcome_;
};

}  // namespace ringtail::actors
