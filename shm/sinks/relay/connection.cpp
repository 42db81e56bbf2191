#include "shm/sinks/relay/connection.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "protocol/os/system.hpp"

namespace ringtail::sinks {
namespace {

Failure connection_closed() { return fail(ErrorCode::not_found, "the connection was closed"); }

Result<std::size_t> socket_outcome(ssize_t count) {
  if (count > 0) {
    return static_cast<std::size_t>(count);
  }
  if (count == 0 || errno == EPIPE || errno == ECONNRESET) {
    return connection_closed();
  }
  return errno == EAGAIN ? Result<std::size_t>(0) : fail_errno("the connection failed");
}

}  // namespace

WaitLimit WaitLimit::seconds(std::uint64_t count, int cancel) {
  return {monotonic_ns() + count * 1'000'000'000, cancel};
}

Result<> wait_for(int fd, short events, const WaitLimit& limit, int wake) {
  std::array<pollfd, 3> watched{{{limit.cancel, POLLIN}, {fd, events}, {wake, POLLIN}}};
  for (std::uint64_t now = monotonic_ns(); now < limit.deadline; now = monotonic_ns()) {
    const std::uint64_t ms =
        std::min<std::uint64_t>((limit.deadline - now) / 1'000'000 + 1, INT_MAX);
    const int ready = ::poll(watched.data(), watched.size(),
                             limit.deadline == UINT64_MAX ? -1 : static_cast<int>(ms));
    if (ready > 0) {
      return watched[0].revents == 0 ? Result<>() : fail(ErrorCode::already_stopped, "stopping");
    }
    if (ready < 0 && errno != EINTR) {
      return fail_errno("cannot wait");
    }
  }
  return fail(ErrorCode::timed_out, "there was no answer in time");
}

Result<> Connection::secure(const TlsContext& context, const std::string& server_name,
                            const WaitLimit& limit) {
  tls_.reset(::SSL_new(context.get()), ::SSL_free);
  if (!tls_ || ::SSL_set_fd(tls_.get(), fd()) != 1 ||
      (!server_name.empty() && ::SSL_set1_host(tls_.get(), server_name.c_str()) != 1)) {
    return fail(ErrorCode::system, "cannot start TLS: " + take_tls_error());
  }
  while (true) {
    ::ERR_clear_error();
    const int status = server_name.empty() ? ::SSL_accept(tls_.get()) : ::SSL_connect(tls_.get());
    RINGTAIL_LET(finished, tls_outcome(status, 1));
    if (finished != 0) {
      return {};
    }
    RINGTAIL_TRY(wait(false, limit));
  }
}

Result<std::size_t> Connection::tls_outcome(int status, std::size_t count) {
  const int problem = ::SSL_get_error(tls_.get(), status);
  tls_wants_room_ = problem == SSL_ERROR_WANT_WRITE;
  switch (problem) {
    case SSL_ERROR_NONE:
      return count;
    case SSL_ERROR_WANT_READ:
    case SSL_ERROR_WANT_WRITE:
      return 0;
    case SSL_ERROR_ZERO_RETURN:
    case SSL_ERROR_SYSCALL:
      return connection_closed();
    default:
      break;
  }
  if (const long verdict = ::SSL_get_verify_result(tls_.get()); verdict != X509_V_OK) {
    return fail(ErrorCode::permission_denied, std::string("its TLS certificate is refused: ") +
                                                  ::X509_verify_cert_error_string(verdict));
  }
  const bool is_plain = ERR_GET_REASON(::ERR_peek_error()) == SSL_R_WRONG_VERSION_NUMBER;
  return fail(ErrorCode::permission_denied,
              is_plain ? "it does not use TLS" : "TLS failed: " + take_tls_error());
}

Result<std::size_t> Connection::send(std::string_view bytes) {
  if (!tls_) {
    return socket_outcome(
        TEMP_FAILURE_RETRY(::send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL)));
  }
  ::ERR_clear_error();
  std::size_t count = 0;
  const int status = ::SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &count);
  return tls_outcome(status, count);
}

Result<std::size_t> Connection::receive(std::span<char> into) {
  if (!tls_) {
    return socket_outcome(TEMP_FAILURE_RETRY(::recv(fd(), into.data(), into.size(), 0)));
  }
  ::ERR_clear_error();
  std::size_t count = 0;
  const int status = ::SSL_read_ex(tls_.get(), into.data(), into.size(), &count);
  return tls_outcome(status, count);
}

Result<> Connection::wait(bool sending, const WaitLimit& limit, int wake) const {
  return wait_for(fd(), sending || tls_wants_room_ ? POLLIN | POLLOUT : POLLIN, limit, wake);
}

Result<> Connection::send_all(std::string_view bytes, const WaitLimit& limit) {
  while (!bytes.empty()) {
    RINGTAIL_LET(count, send(bytes));
    bytes.remove_prefix(count);
    if (count == 0) {
      RINGTAIL_TRY(wait_for(fd(), POLLOUT, limit));
    }
  }
  return {};
}

Result<std::size_t> Connection::receive_some(std::span<char> into, const WaitLimit& limit) {
  while (true) {
    // Waiting first is what notices the deadline while a peer never stops sending.
    if (!tls_ || ::SSL_pending(tls_.get()) == 0) {
      RINGTAIL_TRY(wait(false, limit));
    }
    if (Result<std::size_t> count = receive(into); !count || *count != 0) {
      return count;
    }
  }
}

}  // namespace ringtail::sinks
