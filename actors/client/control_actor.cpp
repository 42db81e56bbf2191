#include "actors/client/control_actor.hpp"

#include "actors/client/request_route.hpp"

namespace ringtail::actors {
namespace {

class Control : public ActorState<ControlActor> {
 public:
  Control(Self self, Route route) : ActorState(self), route_(std::move(route)) {}

  template <class R>
  Task<typename R::Reply> handle(R request) {
    return narrowed<typename R::Reply>(route_(*this, std::move(request)));
  }

 private:
  template <class T>
  static Task<T> narrowed(Task<Reply> asking) {
    RINGTAIL_CO_LET(reply, asking);
    co_return reply_as<T>(std::move(reply));
  }

  Route route_;
};

}  // namespace

ControlActor spawn_control_actor(caf::actor_system& system, Transport transport) {
  return spawn<Control, Placement::own_thread>(
      system,
      Route([carry = std::move(transport)](ActorContext& /*actor*/, const Request& request) {
        return Task<Reply>(carry(request));
      }));
}

ControlActor spawn_routing_actor(caf::actor_system& system, Route route) {
  return spawn<Control>(system, std::move(route));
}

}  // namespace ringtail::actors
