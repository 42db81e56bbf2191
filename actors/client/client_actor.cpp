#include "actors/client/client_actor.hpp"

#include "actors/client/control_actor.hpp"
#include "protocol/os/system.hpp"

namespace ringtail {

struct ClientActor::Parts {
  struct Config : caf::actor_system_config {
    Config() { actors::configure_quiet_scheduler(*this, 1); }
  };

  explicit Parts(actors::Transport transport)
      : control(actors::spawn_control_actor(system, std::move(transport))) {}

  Config config;
  caf::actor_system system{config};
  actors::ControlActor control;
  caf::scoped_actor self{system};
};

ClientActor::ClientActor(std::function<Result<Reply>(const Request&)> transport) {
  const SignalsBlocked inherited_by_threads;
  parts_ = std::make_unique<Parts>(std::move(transport));
}

ClientActor::~ClientActor() { actors::stop(parts_->control); }

Result<Reply> ClientActor::call(Request request) {
  return std::visit(
      [this](auto& message) -> Result<Reply> {
        RINGTAIL_LET(reply,
                     actors::ask_and_wait(parts_->self, parts_->control, std::move(message)));
        return std::move(reply);
      },
      request);
}

}  // namespace ringtail
