#pragma once

#include <string>
#include <vector>

#include "protocol/os/credentials.hpp"

namespace ringtail::actors {

/// Fails if one of `contexts` is a perf counter that would not count in `user`'s programs.
Result<> check_counters(const std::vector<std::string>& contexts, const Credentials& user);

}  // namespace ringtail::actors
