#include "actors/acceptor.hpp"

#include <sys/epoll.h>

#include "protocol/messages/control_codec.hpp"
#include "protocol/os/frame.hpp"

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
    add_(admit(std::move(**next)));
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

Result<Accepted> Acceptor::admit(Accepted connection) {
  constexpr std::size_t kMostLogged = 1024;
  const Peer& peer = connection.peer;
  const Result<Lease> lease = peers_ == Of::programs ? environment_.users->admit_program(peer)
                                                     : environment_.users->admit_client(peer);
  if (lease) {
    connection.fd = with_lease(std::move(connection.fd), *lease);
    return connection;
  }
  if (refused_.size() < kMostLogged && refused_.insert(peer.uid).second) {
    environment_.log->warn("pid {} of user {} is refused: {}", peer.pid, peer.uid,
                           lease.error().message);
  }
  if (peers_ == Of::clients) {
    FrameWriter refusal;
    refusal.push(encode_reply(lease.error()));
    static_cast<void>(refusal.flush(connection.fd->get()));
  }
  return fail(lease.error());
}

}  // namespace ringtail::actors
