#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <vector>

#include "shm/sinks/relay/connection.hpp"

namespace ringtail::sinks {

struct TcpAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  bool is_loopback() const;
  /// ADDRESS:PORT.
  std::string text() const;
};

/// At least one address. It blocks for as long as name servers take.
Result<std::vector<TcpAddress>> resolve(const std::string& host, std::uint16_t port);

/// Connects to the first of `addresses` that answers.
Result<Connection> dial(const std::vector<TcpAddress>& addresses, const WaitLimit& limit);

/// Connects to a Unix socket, with the rights of the calling thread.
Result<Connection> dial_consumer(const std::string& path);

/// Sends small messages at once, and gives up on a peer that has vanished.
void tune_tcp(int socket);

}  // namespace ringtail::sinks
