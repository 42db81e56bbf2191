#pragma once

#include "actors/service_actor.hpp"

namespace ringtail::actors {

/// Takes the connections of one listening socket on the service actor, one for each turn.
class Acceptor {
 public:
  /// Programs may not take the daemon's last descriptors; clients may.
  enum class Of : std::uint8_t { programs, clients };

  Acceptor(ActorState<ServiceActor>& actor, const Environment& environment, SharedFd socket,
           Of peers, std::function<void(Accepted)> add)
      : actor_(actor),
        environment_(environment),
        socket_(std::move(socket)),
        peers_(peers),
        add_(std::move(add)) {}

  void open();
  void close() { watch_.reset(); }
  bool is_open() const { return watch_.has_value(); }

 private:
  void accept();

  ActorState<ServiceActor>& actor_;
  const Environment& environment_;
  SharedFd socket_;
  Of peers_;
  std::function<void(Accepted)> add_;
  std::optional<Poller::Watch> watch_;
  bool has_failed_ = false;
};

}  // namespace ringtail::actors
