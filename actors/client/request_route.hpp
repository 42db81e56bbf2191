#pragma once

#include <functional>

#include "actors/client/control_actor.hpp"
#include "actors/runtime/caf_actor.hpp"

namespace ringtail::actors {

/// Passes a request on from the control actor, and does not block.
using Route = std::function<Task<Reply>(ActorContext&, Request)>;

ControlActor spawn_routing_actor(caf::actor_system& system, Route route);

}  // namespace ringtail::actors
