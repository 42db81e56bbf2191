#pragma once

// What several commands say of a session once the daemon has answered.

#include <string>

#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::cli {

void show_status(Invocation& call, const SessionStatus& status);

/// Says what was recorded and lost, unless `no_wait_flag` is given. `verb` is such as "stopped".
void report_ending(Invocation& call, const SessionStatus& status, const std::string& verb);
Flag no_wait_flag();

void confirm_channels(Invocation& call, const std::string& session, const Words& channels,
                      const std::string& verb);

/// " in channel NAME", or nothing for an empty name.
std::string in_channel(const std::string& channel);

}  // namespace ringtail::cli
