#include "actors/runtime/acceptor.hpp"

#include <sys/epoll.h>

#include "protocol/messages/control_codec.hpp"
#include "protocol/os/frame.hpp"

namespace ringtail::actors {

void Acceptor::open(const SocketOwner& owner) {
  watch_.emplace(environment_.poller, socket_->get(), owner);
  listen_again({});
}

Result<std::optional<Accepted>> Acceptor::accept() {
  if (!watch_) {
    return std::nullopt;
  }
  const Result<> room =
      peers_ == Of::programs ? check_room_for_program(socket_->get()) : Result<>();
  Result<std::optional<Accepted>> next =
      room ? accept_connection(socket_->get()) : fail(room.error());
  listen_again(next ? Result<>() : fail(next.error()));
  if (!next || !*next) {
    return std::nullopt;
  }
  return admit(std::move(**next));
}

Task<> Acceptor::listen_again(Result<> accepted) {
  Result<> armed = accepted ? watch_->arm(EPOLLIN) : accepted;
  // Most likely out of descriptors. Whoever is waiting stays in the backlog meanwhile.
  while (!armed) {
    if (!std::exchange(has_failed_, true)) {
      environment_.log->error("{}", armed.error().message);
    }
    RINGTAIL_AWAIT(actor_.sleep(std::chrono::milliseconds(50)));
    armed = watch_ ? watch_->arm(EPOLLIN) : Result<>();
  }
  co_return {};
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
