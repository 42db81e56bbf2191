#pragma once

#include "apps/cli/invocation/console.hpp"

namespace ringtail::cli {

/// Shows the USDT probes of a file, or of all the files of a process. It needs no daemon.
Result<> list_probes(Console& console, const std::string& path_or_pid);

}  // namespace ringtail::cli
