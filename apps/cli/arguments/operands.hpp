#pragma once

// The sessions, channels and events that a command's operands name.

#include <optional>
#include <string>

#include "apps/cli/invocation/invocation.hpp"
#include "apps/lib/client/saved_sessions.hpp"

namespace ringtail::cli {

/// Acts on the session that is named, or the current one, or with --all on each. Goes on after a
/// failure, so that one session cannot hold up the rest, and returns the first.
Result<> for_chosen_sessions(Invocation& call, Result<> (*act)(Invocation&, const std::string&));

/// The session that is named; nothing for all of them.
Result<std::optional<std::string>> one_or_all(const Flags& flags);

/// Whose saved sessions are meant when no path is given.
SavedBy folders_of(const Invocation& call);

Result<Words> named_channels(const Flags& flags);

/// Empty if `all_flag` is given in their place.
Result<Words> named_patterns(const Flags& flags, const std::string& all_flag);

}  // namespace ringtail::cli
