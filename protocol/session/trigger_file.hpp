#pragma once

#include <string>

#include "protocol/os/home.hpp"

namespace ringtail {

/// Exists while a home has triggers, also when no daemon is running.
inline std::string trigger_file(const Home& home) { return home.run_directory + "/triggers"; }

}  // namespace ringtail
