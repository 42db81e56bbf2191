#pragma once

#include <ringtail/ringtail.h>

#include <array>

/// What the two processes send each other, as one packet.
struct Query {
  /// Names the request, as the HTTP header would.
  std::array<char, RINGTAIL_TRACEPARENT_SIZE> traceparent{};
  int item = 0;
  int price = 0;
  /// The asker's own, and given back as it is.
  void* asker = nullptr;
};

/// Answers queries until the socket is closed.
void serve_prices(int socket);
