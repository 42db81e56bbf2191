#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail {

/// Runs one of Ringtail's own programs to its end and returns the first line that it printed. It
/// takes over no descriptor, terminal or signal setting, so what it starts can outlive the caller.
/// The exit status is not used, since a host program may reap every child itself.
Result<std::string> run_detached(const std::vector<std::string>& command,
                                 const std::vector<std::string>& environment_changes,
                                 std::chrono::seconds limit);

/// The same for any program, and with up to a mebibyte of what it printed.
Result<std::string> output_of(const std::vector<std::string>& command,
                              const std::vector<std::string>& environment_changes,
                              std::chrono::seconds limit);

/// Starts any program in the same way, and neither waits for it nor hears from it.
Result<> start_detached(const std::vector<std::string>& command);

}  // namespace ringtail
