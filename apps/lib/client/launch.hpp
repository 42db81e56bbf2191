#pragma once

// Finding and starting a command, as a shell would.

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail {

/// The file that a shell would run for `name`. Fails with `not_found` or `permission_denied`.
Result<std::string> find_command_file(const std::string& name);

struct Launch {
  std::string file;
  std::vector<std::string> arguments;
  std::vector<std::string> environment_changes;
  /// Runs here once the child exists. The child waits for it, and blocks what this thread does.
  std::function<void(pid_t)> in_parent = [](pid_t /*child*/) {};
  /// Runs in the child just before `exec`, where only system calls are safe.
  std::function<void()> in_child;
};

/// Starts a child that runs the file, with /bin/sh if it is text without a `#!` line. It forks,
/// since posix_spawn can neither ignore a signal nor ask for one at the parent's death; a library
/// uses `run_detached`.
Result<pid_t> launch(const Launch& command);

}  // namespace ringtail
