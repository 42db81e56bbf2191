#pragma once

// What exec takes.

#include <string>
#include <vector>

namespace ringtail {

/// This process's environment with each "NAME=value" of `changes` set, and each "NAME" removed.
std::vector<std::string> environment_with(const std::vector<std::string>& changes);

/// Pointers into `strings`, and a null one after them.
std::vector<char*> exec_vector(const std::vector<std::string>& strings);

}  // namespace ringtail
