#include "actors/control_actor.hpp"

namespace ringtail::actors {
namespace {

class Control : public ActorState<ControlActor> {
 public:
  Control(Self self, Route route) : ActorState(self), route_(std::move(route)) {}

  template <class R>
  void handle(R request, const Answer<typename R::Reply>& answer) {
    route_(*this, std::move(request),
           [answer](Result<Reply> reply) { answer(std::move(reply).and_then(reply_to<R>)); });
  }

 private:
  Route route_;
};

}  // namespace

ControlActor spawn_control_actor(caf::actor_system& system, Transport transport) {
  return spawn<Control, Placement::own_thread>(
      system, Route([carry = std::move(transport)](auto& /*actor*/, const Request& request,
                                                   const Answer<Reply>& answer) {
        answer(carry(request));
      }));
}

ControlActor spawn_routing_actor(caf::actor_system& system, Route route) {
  return spawn<Control>(system, std::move(route));
}

}  // namespace ringtail::actors
