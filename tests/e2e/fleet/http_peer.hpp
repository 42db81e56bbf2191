#pragma once

// Just enough of HTTP to stand at its other end.

#include <poll.h>

#include "tests/e2e/remote/remote_test.hpp"

namespace ringtail::test {

struct HttpMessage {
  std::string head;
  std::string body;
};

/// A request or a response with a Content-Length. Its head is empty if the peer has closed.
inline HttpMessage receive_http(int socket) {
  const timeval limit{kTimeout.count(), 0};
  ::setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  HttpMessage message;
  for (char next = 0; !message.head.ends_with("\r\n\r\n"); message.head += next) {
    if (::recv(socket, &next, 1, 0) != 1) {
      return {};
    }
  }
  const std::string_view key = "Content-Length: ";
  message.body.resize(std::stoul(message.head.substr(message.head.find(key) + key.size())));
  if (!message.body.empty()) {
    ::recv(socket, message.body.data(), message.body.size(), MSG_WAITALL);
  }
  return message;
}

inline void send_http(int socket, const std::string& first_lines, const std::string& body = "") {
  const std::string bytes =
      first_lines + "\r\nConnection: close\r\nContent-Length: " + std::to_string(body.size()) +
      "\r\n\r\n" + body;
  ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

}  // namespace ringtail::test
