#pragma once

#include <string>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::cli {

/// An abstract name holds in one network namespace only, so these belong to that of a process.
struct NetworkSockets {
  UniqueFd listener;
  /// For datagrams.
  UniqueFd sender;
};

/// Listens on the abstract `name` beside the process whose entry in /proc is `directory`, as a user
/// whom that process knows.
Result<NetworkSockets> open_sockets_beside(const std::string& directory, const std::string& name);

}  // namespace ringtail::cli
