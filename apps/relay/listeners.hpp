#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/relay/options.hpp"

namespace ringtail::relay {

struct Listener {
  enum class Role : std::uint8_t { senders, viewers };

  Role role = Role::senders;
  UniqueFd socket;
  /// With the port that it got.
  std::string address;
  bool is_on_loopback = false;
};

/// Binds nothing unless every address is loopback, has TLS, or is allowed by `insecure`.
Result<std::vector<Listener>> open_listeners(const Options& options);

}  // namespace ringtail::relay
