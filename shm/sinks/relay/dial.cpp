#include "shm/sinks/relay/dial.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "protocol/os/system.hpp"
#include "protocol/os/unix_address.hpp"

namespace ringtail::sinks {
namespace {

constexpr int kStreamSocket = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

Result<Connection> dial_one(const TcpAddress& address, const WaitLimit& limit) {
  UniqueFd fd(::socket(address.storage.ss_family, kStreamSocket, 0));
  if (!fd || (::connect(fd.get(), address.get(), address.size) != 0 && errno != EINPROGRESS)) {
    return fail_errno("cannot connect");
  }
  RINGTAIL_TRY(wait_for(fd.get(), POLLOUT, limit));
  int reason = 0;
  socklen_t size = sizeof reason;
  ::getsockopt(fd.get(), SOL_SOCKET, SO_ERROR, &reason, &size);
  // Calling a free local port, TCP can pick that very port to call from.
  TcpAddress own;
  ::getsockname(fd.get(), own.get(), &own.size);
  if (reason != 0 || own.text() == address.text()) {
    const linger reset{1, 0};
    ::setsockopt(fd.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    return fail_errno("cannot connect", reason != 0 ? reason : ECONNREFUSED);
  }
  tune_tcp(fd.get());
  return Connection(std::move(fd));
}

}  // namespace

bool TcpAddress::is_loopback() const {
  if (storage.ss_family == AF_INET) {
    const in_addr address = reinterpret_cast<const sockaddr_in*>(&storage)->sin_addr;
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return storage.ss_family == AF_INET6 &&
         IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(&storage)->sin6_addr);
}

std::string TcpAddress::text() const {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  const std::string address = host.data();
  return (storage.ss_family == AF_INET6 ? "[" + address + "]:" : address + ":") + port.data();
}

Result<std::vector<TcpAddress>> resolve(const std::string& host, std::uint16_t port) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int status = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found);
      status != 0) {
    return fail(ErrorCode::not_found, "cannot find " + quote(host) + ": " + ::gai_strerror(status));
  }
  std::vector<TcpAddress> addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    TcpAddress& address = addresses.emplace_back(TcpAddress{.size = entry->ai_addrlen});
    std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
  }
  ::freeaddrinfo(found);
  return addresses;
}

Result<Connection> dial(const std::vector<TcpAddress>& addresses, const WaitLimit& limit) {
  for (std::size_t index = 0;; ++index) {
    // Each has its share of the time, so that a silent one leaves some for the others.
    const std::size_t left = addresses.size() - index;
    const std::uint64_t now = std::min(monotonic_ns(), limit.deadline);
    Result<Connection> connection =
        dial_one(addresses.at(index), {now + (limit.deadline - now) / left, limit.cancel});
    if (connection || left == 1) {
      return connection;
    }
  }
}

Result<Connection> dial_consumer(const std::string& path) {
  RINGTAIL_LET(address, UnixAddress::of_path(path));
  UniqueFd fd(::socket(AF_UNIX, kStreamSocket, 0));
  if (!fd || ::connect(fd.get(), address.get(), address.size()) != 0) {
    return fail_errno("cannot connect");
  }
  return Connection(std::move(fd));
}

void tune_tcp(int socket) {
  const auto set = [&](int level, int option, int value) {
    ::setsockopt(socket, level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, 60'000);
}

}  // namespace ringtail::sinks
