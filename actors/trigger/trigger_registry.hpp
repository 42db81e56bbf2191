#pragma once

#include <vector>

#include "actors/trigger/trigger_actor.hpp"

namespace ringtail::actors {

/// After the restored sessions are in the table. It answers when programs may connect.
struct RestoreTriggers {
  using Reply = void;
  std::vector<StoredTrigger> stored;
};

/// Answers once triggers have done to the session all that events so far call for.
struct SettleTriggers {
  using Reply = void;
  std::uint64_t session = 0;
};

/// Settles and ends all triggers, and stores them for the next daemon.
struct CloseTriggers {
  using Reply = void;
};

/// Owns the triggers, their file and their notifications, and passes the news of a session to those
/// that it concerns. It takes the Commands whose addressee is the triggers.
using TriggerRegistry =
    Actor<Command, RestoreTriggers, SettleTriggers, CloseTriggers, SessionsChanged, FollowRequest,
          LookAtLevels, RotationNews, TriggerChanged>;

/// What the registry tells the service when a trigger has come or gone.
struct TriggersCounted {
  using Reply = void;
  std::size_t count = 0;
};

using TriggerOwner = Actor<Act, TriggersCounted>;

TriggerRegistry spawn_trigger_registry(caf::actor_system& system, Environment environment,
                                       Weak<TriggerOwner> service, AppRegistry programs);

}  // namespace ringtail::actors
