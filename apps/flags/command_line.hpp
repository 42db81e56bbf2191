#pragma once

#include "apps/flags/flags.hpp"

namespace ringtail {

/// Fails with `usage`, or with `unsupported` for a refused flag.
Result<Flags> parse_command_line(const Syntax& syntax, const Words& words);

}  // namespace ringtail
