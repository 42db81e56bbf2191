#pragma once

#include <functional>
#include <string>

#include "apps/flags/flags.hpp"

namespace ringtail {

/// A program that has flags and no commands, such as a daemon.
struct Program {
  std::string name;
  /// What --version prints.
  std::string version;
  /// Without --help, --version and --list-options.
  Syntax syntax;
};

/// Answers those three flags, or else calls `run`. Prints any error, and returns the exit status:
/// 0, 1 for a failure, or 2 for a usage error.
int run_program(Program program, const Words& words,
                const std::function<Result<>(const Flags&)>& run);

}  // namespace ringtail
