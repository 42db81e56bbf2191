#pragma once

// What `record` does while the command runs.

#include "apps/cli/invocation/invocation.hpp"
#include "apps/cli/record/door.hpp"
#include "apps/cli/record/lttng_binaries.hpp"
#include "apps/cli/record/traced_command.hpp"

namespace ringtail::cli {

/// A new daemon restores the session of one that was killed.
Result<SessionStatus> rejoin_session(Invocation& call, const std::string& session);

/// Returns what becomes readable when the new daemon has gone too; -1 if there is none.
int replace_daemon(Invocation& call, const std::string& session);

/// `labels` is empty if they cannot be named.
void warn_of_survivors(Invocation& call, const Words& labels);

/// Returns when the command has ended, and with --wait-descendants all below it too. Warns of the
/// descendants whose events the session misses.
CommandEnd supervise(Invocation& call, const std::string& session, TracedCommand& command,
                     Door& door, LttngBinaries& lttng);

}  // namespace ringtail::cli
