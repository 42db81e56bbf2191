#pragma once

#include <optional>
#include <string>

namespace ringtail::cli {

/// The "PYTHONPATH=..." with which a command can import `ringtail` and `lttngust`. What the caller
/// has there comes first. Nothing if the installation has neither.
std::optional<std::string> python_path_change();

}  // namespace ringtail::cli
