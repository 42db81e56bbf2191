#pragma once

#include "apps/cli/front_end/front_end.hpp"

namespace ringtail::cli {

/// Runs a command line, given without the program's name, and returns the exit status.
int run(const FrontEnd& front_end, const Words& words);

}  // namespace ringtail::cli
