#pragma once

#include <string>
#include <vector>

#include "apps/cli/command.hpp"
#include "apps/lib/client/client.hpp"

namespace ringtail::cli {

/// A program that offers the commands.
struct FrontEnd {
  std::string program;
  std::string summary;
  /// As `completed` returns them.
  std::vector<Command> commands;
  Words examples;
  /// What `version` prints.
  std::string version_line;
  /// The general flags override these.
  ClientOptions client;
  /// False leaves starting a daemon to `create` alone, and makes its absence an error.
  bool answers_without_daemon = true;
  /// The exit status for a failure. `command` is empty if the failure came before one was known.
  int (*exit_status)(const std::string& command, const Error& error) = nullptr;
};

/// Runs a command line, given without the program's name, and returns the exit status.
int run(const FrontEnd& front_end, const Words& words);

}  // namespace ringtail::cli
