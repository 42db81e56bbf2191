#pragma once

#include "apps/flags/flags.hpp"

namespace ringtail::cli {

/// The programs and libraries that a command line is likely to run, as absolute paths: its program,
/// a script's interpreter, any other program that it names, as after `env`, and what those link.
Words files_of_command(const Words& command);

}  // namespace ringtail::cli
