#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "actors/session/session_table.hpp"
#include "actors/trigger/trigger_store.hpp"

namespace ringtail::actors {

/// The first message for a new trigger. If it fails, the trigger is of no more use.
struct OpenTrigger {
  using Reply = TriggerStatus;
};

/// The first for a stored one. It answers when programs may connect; a failure is only logged.
struct RestoreTrigger {
  using Reply = void;
  std::optional<store::StoredSession> rule_session;
};

/// Answers once it has counted all that happened before.
struct DescribeTrigger {
  using Reply = TriggerStatus;
};

/// The same, and once it has acted on all that.
struct SettleTrigger {
  using Reply = void;
};

/// Stops watching, settles and ends.
struct CloseTrigger {
  using Reply = TriggerStatus;
};

struct SessionsChanged {
  using Reply = void;
  std::shared_ptr<const SessionTable> table;
};

/// The triggers that are bound to the session do the same to their own.
struct FollowRequest {
  using Reply = void;
  std::uint64_t session = 0;
  Request request;
};

/// From the drain thread of the trigger's own session.
struct EventsMatched {
  using Reply = void;
};

/// One trigger: it learns of its condition and carries out its actions, one at a time. It is sent
/// only the news of the session that it watches.
using TriggerActor =
    Actor<OpenTrigger, RestoreTrigger, DescribeTrigger, SettleTrigger, CloseTrigger,
          SessionsChanged, FollowRequest, LookAtLevels, RotationNews, EventsMatched>;

/// A trigger's action, as a request in its owner's name. The service passes it on.
struct Act {
  using Reply = ringtail::Reply;
  SessionEntry session;
  Command command;
};

/// What a trigger tells the registry after each change.
struct TriggerChanged {
  using Reply = void;
  TriggerRecord record;
  std::uint64_t queue = 0;
  std::vector<Notice> notices;
};

struct TriggerSetup {
  TriggerRecord record;
  /// For its notifications.
  std::uint64_t queue = 0;
  std::shared_ptr<const SessionTable> sessions;
  AppRegistry programs;
  Weak<Actor<Act>> service;
  Weak<Actor<TriggerChanged>> registry;
};

TriggerActor spawn_trigger(caf::actor_system& system, Environment environment, TriggerSetup setup);

}  // namespace ringtail::actors
