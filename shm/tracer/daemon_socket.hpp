#pragma once

// How a program reaches a daemon.

#include "protocol/base/error.hpp"
#include "protocol/base/home.hpp"
#include "protocol/base/unique_fd.hpp"

namespace ringtail::tracer {

/// False only if there is certainly none, so that a program need not wait for one as it starts.
bool may_have_daemon(const Home& home);

/// A non-blocking connection to the daemon of `home`. For libringtail's own thread.
Result<UniqueFd> connect_to_daemon(const Home& home);

}  // namespace ringtail::tracer
