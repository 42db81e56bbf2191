#pragma once

// Becoming the daemon of a home, and taking its connections.

#include <optional>

#include "actors/users/peer.hpp"
#include "protocol/os/home.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::actors {

struct Endpoints {
  /// Whoever holds this is the home's daemon. The kernel releases it however the process ends.
  SharedFd lock;
  SharedFd control;
  SharedFd apps;
  /// The pid file, and the sockets that were not inherited.
  std::vector<std::string> files;
};

/// Sockets at which an init system listens for the daemon, and which outlast it. Either may be
/// null.
struct InheritedSockets {
  SharedFd control;
  SharedFd apps;
};

/// Takes the lock, replaces any stale sockets and writes the pid file. Fails with `already_exists`
/// if another daemon runs. The members of `tracing_group` may connect to root's control socket.
Result<Endpoints> claim_home(const Home& home, std::optional<std::uint32_t> tracing_group = {},
                             const InheritedSockets& inherited = {});

/// Removes the files that `claim_home` made; for the holder of the lock.
void vacate_home(const Endpoints& endpoints);

struct Accepted {
  SharedFd fd;
  Peer peer;
};

/// Fails if `fd`, which has just been opened, is among the last that the process may have. Those
/// are kept from programs, or they could leave none for trace files and commands.
Result<> check_not_reserved(int fd);

/// The same for the descriptor that accepting a connection would take.
Result<> check_room_for_program(int listener);

/// The next connection that is waiting, if any.
Result<std::optional<Accepted>> accept_connection(int listener);

/// A connection that `passer` has accepted for the daemon; see protocol/messages/record_door.hpp.
Result<Accepted> accept_passed_connection(UniqueFd untrusted, const Peer& passer);

/// Tells the programs that are waiting for this home's daemon to connect; returns how many.
std::size_t wake_waiting_programs(const Home& home);

}  // namespace ringtail::actors
