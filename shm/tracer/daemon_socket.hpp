#pragma once

// How a program reaches a daemon.

#include <vector>

#include "protocol/os/home.hpp"
#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::tracer {

/// Those of the environment, and one for each `ringtail record` above the program whose daemon is
/// not among them. Call it once, on one of the program's own threads.
std::vector<Home> daemons_to_report_to();

/// What `ringtail record` asks for, also of a program whose environment has been cleared.
bool is_below_record();
bool record_allows_blocking();

/// False only if there is certainly none, so that a program need not wait for one as it starts.
bool may_have_daemon(const Home& home);

/// A non-blocking connection to the daemon of `home`. For libringtail's own thread.
Result<UniqueFd> connect_to_daemon(const Home& home);

}  // namespace ringtail::tracer
