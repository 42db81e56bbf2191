#pragma once

#include <optional>
#include <string>

#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::cli {

/// The directory of the trace that a reading command's argument means: a path, a session's name,
/// or, for nothing, the current session and else the trace that was finished last. A running
/// session that writes there is flushed first. A snapshot session means its latest snapshot.
Result<std::string> find_trace(Invocation& call, const std::optional<std::string>& argument);

/// Flushes the running sessions that write to a directory, or above or below it. Returns whether
/// any session does, running or not.
bool flush_sessions_at(Invocation& call, const std::string& path);

}  // namespace ringtail::cli
