#pragma once

// What the rules of `record` mean for the records of Python's and Java's loggers.

#include <vector>

#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::cli {

/// Gives `session` a channel for each logging domain that `rules`, which are written for the user
/// domain, say something of. A pattern selects a domain by its event's name, or loggers by theirs.
Result<> add_log_channels(Invocation& call, const std::string& session,
                          const std::optional<ChannelSettings>& settings,
                          const std::vector<Rule>& rules);

/// Disables in `status` the rules that matched nothing without that being worth a warning: those
/// of the logging domains, and those of the user domain that matched loggers instead.
void hide_unmatched_log_rules(SessionStatus& status);

}  // namespace ringtail::cli
