// A CAF application that hosts Ringtail and traces its own actors. It keeps a flight recorder,
// and learns where the snapshot is when one of its actors reports an error.

#include <ringtail/ringtail.h>

#include <caf/event_based_actor.hpp>
#include <cstdio>
#include <cstdlib>
#include <ringtail/service.hpp>

namespace {

namespace request = ringtail::request;

caf::behavior cashier() {
  return {[](int amount) {
    RINGTAIL_EVENT(bank, payment, (amount, amount));
    if (amount < 0) {
      RINGTAIL_EVENT_AT(RINGTAIL_ERR, bank, refused, (amount, amount));
    }
  }};
}

template <class T>
T checked(ringtail::Result<T> result) {
  if (!result) {
    std::fprintf(stderr, "%s\n", result.error().message.c_str());
    std::_Exit(EXIT_FAILURE);
  }
  return std::move(*result);
}

}  // namespace

int main() {
  caf::actor_system_config config;
  caf::actor_system system(config);
  const auto service = checked(ringtail::service::Service::spawn(system));
  caf::scoped_actor self(system);
  const auto ask = [&](auto message) {
    return checked(ringtail::actors::ask_and_wait(self, service.handle(), std::move(message)));
  };

  ask(request::CreateSession{{.name = "flight", .mode = ringtail::SessionMode::snapshot}});
  ask(request::EnableRules{.session = "flight", .rules = {{.pattern = "bank:*"}}});
  ask(request::AddTrigger{
      {.condition = {.session = "flight", .rule = {.pattern = "bank:refused"}},
       .actions = {{ringtail::ActionKind::snapshot, "flight"}, {ringtail::ActionKind::notify}}}});
  ask(request::Start{"flight"});
  service.subscribe(self);

  const caf::actor worker = system.spawn(cashier);
  for (const int amount : {20, 35, -1}) {
    self->send(worker, amount);
  }
  self->receive([](const ringtail::service::News& news) {
    for (const std::string& path : news.notifications.front().paths) {
      std::puts(path.c_str());
    }
  });
}
