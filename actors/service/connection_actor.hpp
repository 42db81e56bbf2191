#pragma once

#include "actors/runtime/listener.hpp"
#include "actors/session/session_actor.hpp"

namespace ringtail::actors {

/// Reads a client's requests, and passes each on with the client's credentials.
SocketOwner spawn_connection(caf::actor_system& system, Environment environment,
                             Weak<Actor<Command>> service, Accepted connection);

}  // namespace ringtail::actors
