#pragma once

#include "actors/caf_adapter.hpp"
#include "protocol/messages/requests.hpp"

namespace ringtail::actors {

namespace detail {
template <class Variant>
struct ActorOf;
template <class... Requests>
struct ActorOf<std::variant<Requests...>> {
  using type = Actor<Requests...>;
};
}  // namespace detail

/// Takes each of the requests in protocol/control as a typed message, and answers with a Result
/// of its Reply. The CLI and a host application both talk to the service through one of these.
using ControlActor = detail::ActorOf<Request>::type;

/// Takes a request to the service, wherever that is. It may block.
using Transport = std::function<Result<Reply>(const Request&)>;

ControlActor spawn_control_actor(caf::actor_system& system, Transport transport);

/// Passes a request on from the control actor, and does not block.
using Route = std::function<void(ActorState<ControlActor>&, Request, Answer<Reply>)>;

ControlActor spawn_routing_actor(caf::actor_system& system, Route route);

}  // namespace ringtail::actors
