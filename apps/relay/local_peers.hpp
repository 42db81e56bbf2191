#pragma once

// A port on loopback has no file mode to keep the machine's other users out, and TCP has no
// SO_PEERCRED. But the kernel lists the other end of the connection, and whose it is.

#include <cstdint>
#include <optional>

#include "protocol/wire/result.hpp"

namespace ringtail::relay {

/// Fails unless the other end of `socket` is this process's user's, root's, or a member's of
/// `group`. It may block on the user database.
Result<> check_local_peer(int socket, std::optional<std::uint32_t> group);

}  // namespace ringtail::relay
