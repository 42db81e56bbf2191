#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "protocol/os/unique_fd.hpp"
#include "shm/sinks/relay/tls.hpp"

struct ssl_st;

namespace ringtail::sinks {

/// How long a wait may last.
struct WaitLimit {
  /// On CLOCK_MONOTONIC.
  std::uint64_t deadline = UINT64_MAX;
  /// If this descriptor becomes readable, the wait fails.
  int cancel = -1;

  static WaitLimit seconds(std::uint64_t count, int cancel = -1);
};

/// Returns when `fd` has one of `events` or `wake` is readable.
Result<> wait_for(int fd, short events, const WaitLimit& limit, int wake = -1);

/// A non-blocking stream socket, with or without TLS. SIGPIPE must be blocked or ignored.
class Connection {
 public:
  explicit Connection(UniqueFd socket) : socket_(std::move(socket)) {}

  int fd() const { return socket_.get(); }

  /// Shakes hands as the client of `server_name`, or as the server if that is empty.
  Result<> secure(const TlsContext& context, const std::string& server_name,
                  const WaitLimit& limit);

  /// Each gives the count of bytes, 0 if it would block, or `not_found` if the peer has closed.
  Result<std::size_t> send(std::string_view bytes);
  Result<std::size_t> receive(std::span<char> into);

  /// Returns when there may be more to receive, or room to send if `sending`.
  Result<> wait(bool sending, const WaitLimit& limit, int wake = -1) const;

  Result<> send_all(std::string_view bytes, const WaitLimit& limit);
  Result<std::size_t> receive_some(std::span<char> into, const WaitLimit& limit);

 private:
  /// What an OpenSSL call that has returned `status` means.
  Result<std::size_t> tls_outcome(int status, std::size_t count);

  UniqueFd socket_;
  std::shared_ptr<ssl_st> tls_;
  bool tls_wants_room_ = false;
};

}  // namespace ringtail::sinks
