#pragma once

#include <set>

#include "actors/service_actor.hpp"

namespace ringtail::actors {

/// Takes the connections of one listening socket on the service actor, one for each turn, and
/// turns away those that the users' policy does not admit.
class Acceptor {
 public:
  /// Programs may not take the daemon's last descriptors; clients may.
  enum class Of : std::uint8_t { programs, clients };

  Acceptor(ActorState<ServiceActor>& actor, const Environment& environment, SharedFd socket,
           Of peers, std::function<void(Result<Accepted>)> add)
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
  Result<Accepted> admit(Accepted connection);

  ActorState<ServiceActor>& actor_;
  const Environment& environment_;
  SharedFd socket_;
  Of peers_;
  /// Also hears of each refusal.
  std::function<void(Result<Accepted>)> add_;
  std::optional<Poller::Watch> watch_;
  bool has_failed_ = false;
  /// The users whose refusal has been logged.
  std::set<std::uint32_t> refused_;
};

}  // namespace ringtail::actors
