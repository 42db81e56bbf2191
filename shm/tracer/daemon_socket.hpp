#pragma once

// How a program reaches a daemon.

#include <vector>

#include "protocol/os/home.hpp"
#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::tracer {

/// Those of the environment, one for each `ringtail record` above the program whose daemon is not
/// among them, and last a spare one. Call it once, on one of the program's own threads.
std::vector<Home> daemons_to_report_to();

/// The spare home stands for the daemon of a `ringtail record -p`, if no other home does.
bool is_spare(const Home& home);

/// For a seccomp filter that would kill the program for answering a `ringtail record -p`.
void refuse_attaching();

/// What `ringtail record` asks for, also of a program whose environment has been cleared.
bool is_below_record();
bool record_allows_blocking();

/// False only if there is certainly none, so that a program need not wait for one as it starts.
bool may_have_daemon(const Home& home);

/// A non-blocking connection to the daemon of `home`. For libringtail's own thread.
Result<UniqueFd> connect_to_daemon(const Home& home);

}  // namespace ringtail::tracer
