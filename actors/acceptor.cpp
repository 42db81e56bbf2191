#include "actors/acceptor.hpp"

#include <sys/epoll.h>

namespace ringtail::actors {

void Acceptor::open() {
  watch_.emplace(environment_.poller, socket_->get(), actor_.resumer([this] { accept(); }));
  accept();
}

void Acceptor::accept() {
  if (!watch_) {
    return;
  }
  const Result<> room =
      peers_ == Of::programs ? check_room_for_program(socket_->get()) : Result<>();
  Result<std::optional<Accepted>> next =
      room ? accept_connection(socket_->get()) : fail(room.error());
  if (next && *next) {
    add_(std::move(**next));
  }
  const Result<> armed = next ? watch_->arm(EPOLLIN) : fail(next.error());
  if (!armed) {
    // Most likely out of descriptors. Whoever is waiting stays in the backlog meanwhile.
    if (!std::exchange(has_failed_, true)) {
      environment_.log->error("{}", armed.error().message);
    }
    actor_.after(std::chrono::milliseconds(50), [this] { accept(); });
  }
}

}  // namespace ringtail::actors
