#pragma once

// A program's commands and flags in full, from which help, manual pages and completion are made.

#include <string>
#include <vector>

#include "apps/cli/front_end.hpp"

namespace ringtail::cli {

FrontEnd ringtail_front_end();

/// Adds `help` and `version`, and the flags that every command has.
std::vector<Command> completed(std::vector<Command> commands);

/// The program itself, as a command whose operands are another command's line.
Command top_level_of(const FrontEnd& front_end);

/// `command`, followed by the program's own flags under the names that it has no other use for.
Command with_general_options(Command command);

}  // namespace ringtail::cli
