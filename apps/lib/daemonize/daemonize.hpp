#pragma once

#include <csignal>
#include <string>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail {

/// Makes a closed pipe or a full file a failed write. Blocks the signals that ask a daemon to end,
/// and no others, and returns them.
sigset_t block_ending_signals();

/// Goes on in a child with a session of its own and none of the caller's descriptors but the
/// standard three. The parent exits with 0 when the child reports that it is ready, and with 1 if
/// the child ends first. Call it before any thread is started.
Result<UniqueFd> fork_into_background();

/// Lets the parent exit with 0.
void report_ready(UniqueFd parent);

/// Sends standard error to `log_file`, lets go of the terminal, and releases the parent.
void report_ready(UniqueFd parent, const std::string& log_file);

}  // namespace ringtail
