#pragma once

// The flags that several commands share, each table with the function that reads it.

#include <optional>
#include <vector>

#include "apps/cli/command.hpp"
#include "protocol/session/config.hpp"

namespace ringtail::cli {

Options session_option();

Options domain_options();
Result<Domain> read_domain(const Flags& flags);

/// --snapshot, --output, --clock and --shm-path.
Options session_setting_options();
Result<SessionSettings> read_session_settings(const Flags& flags);

/// `method_flag` names the choice of mmap or splice, since --output may mean a directory.
Options channel_setting_options(const std::string& method_flag);

/// Nothing if none of the flags was given.
Result<std::optional<ChannelSettings>> read_channel_settings(const Flags& flags,
                                                             const std::string& method_flag);

/// --exclude, --filter and the log levels.
Options rule_options();

/// One rule for each pattern.
Result<std::vector<Rule>> read_rules(const Flags& flags, const Words& patterns,
                                     Domain domain = Domain::user);

}  // namespace ringtail::cli
