#pragma once

#include "actors/runtime/caf_handles.hpp"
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

/// Takes each of the requests of protocol/messages/requests.hpp as a typed message, and answers
/// with a Result of its Reply. The CLI and a host application both talk to the service through one
/// of these.
using ControlActor = detail::ActorOf<Request>::type;

/// Takes a request to the service, wherever that is. It may block.
using Transport = std::function<Result<Reply>(const Request&)>;

ControlActor spawn_control_actor(caf::actor_system& system, Transport transport);

}  // namespace ringtail::actors
