#pragma once

// Finding and starting a command, as a shell would.

#include <csignal>
#include <functional>
#include <string>

#include "apps/cli/command.hpp"

namespace ringtail::cli {

/// The file that a shell would run for `name`. Fails with `not_found` or `permission_denied`.
Result<std::string> find_command_file(const std::string& name);

struct Launch {
  std::string file;
  Words arguments;
  Words environment_changes;
  sigset_t signal_mask{};
  bool ignores_children = false;
  /// To be inherited as `app::kInheritedDoor`.
  int door = -1;
};

/// Starts a child that runs the file, with /bin/sh if it is text without a `#!` line. The child
/// exists, and blocks what this thread does, while `before_exec` runs.
Result<pid_t> launch(const Launch& command, const std::function<void(pid_t)>& before_exec);

}  // namespace ringtail::cli
