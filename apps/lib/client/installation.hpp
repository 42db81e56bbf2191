#pragma once

// Finds installed files from the place of the running code, so that a tree can be moved.

#include <string>

#include "protocol/wire/result.hpp"

namespace ringtail {

/// The absolute path of a program in the installation's bin/.
Result<std::string> installed_program(const std::string& name);

/// The absolute path of a file or directory below the installation's lib/, such as
/// "ringtail/compat".
Result<std::string> installed_library_file(const std::string& name);

}  // namespace ringtail
