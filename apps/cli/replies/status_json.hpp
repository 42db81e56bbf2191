#pragma once

// The daemon's replies as JSON. Scripts rely on these keys: only add.

#include "apps/cli/invocation/console.hpp"
#include "protocol/messages/replies.hpp"

namespace ringtail::cli {

Json text_or_null(const std::string& text);

Json json_of(const Counts& counts);
Json json_of(const Rule& rule, Domain domain);
Json json_of(const SnapshotOutput& output);
Json json_of(const ProgramEvents& program, Domain domain);
Json json_of(const SessionConfig& session);

/// The keys of the configuration, and with them counts, matches and warnings.
Json json_of(const SessionStatus& status);

}  // namespace ringtail::cli
