#pragma once

#include <optional>
#include <set>

#include "actors/runtime/environment.hpp"
#include "actors/runtime/listener.hpp"

namespace ringtail::actors {

/// Takes the connections of one listening socket, one for each SocketReady of its actor, and turns
/// away those that the users' policy does not admit.
class Acceptor {
 public:
  /// Programs may not take the daemon's last descriptors; clients may.
  enum class Of : std::uint8_t { programs, clients };

  Acceptor(ActorContext& actor, Environment environment, SharedFd socket, Of peers)
      : actor_(actor),
        environment_(std::move(environment)),
        socket_(std::move(socket)),
        peers_(peers) {}

  void open(const SocketOwner& owner);
  void close() { watch_.reset(); }

  /// Nothing if nobody was waiting, and an error for one that was turned away.
  Result<std::optional<Accepted>> accept();

 private:
  Task<> listen_again(Result<> accepted);
  Result<Accepted> admit(Accepted connection);

  ActorContext& actor_;
  Environment environment_;
  SharedFd socket_;
  Of peers_;
  std::optional<Poller::Watch> watch_;
  bool has_failed_ = false;
  /// The users whose refusal has been logged.
  std::set<std::uint32_t> refused_;
};

}  // namespace ringtail::actors
