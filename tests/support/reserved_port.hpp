#pragma once

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <string>

#include "protocol/os/unique_fd.hpp"

namespace ringtail::test {

/// A loopback port that only a relay can take, also while none is running.
class ReservedPort {
 public:
  ReservedPort() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const int yes = 1;
    socklen_t size = sizeof address_;
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    EXPECT_EQ(::bind(socket_.get(), address(), size), 0);
    ::getsockname(socket_.get(), address(), &size);
  }

  sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }
  /// For a test that answers there itself.
  int listen() const {
    EXPECT_EQ(::listen(socket_.get(), 1), 0);
    return socket_.get();
  }
  std::string url(const std::string& scheme = "net") const {
    return scheme + "://127.0.0.1:" + std::to_string(ntohs(address_.sin_port));
  }

 private:
  UniqueFd socket_;
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

}  // namespace ringtail::test
