#pragma once

#include <string>
#include <vector>

namespace ringtail {

/// Where one daemon keeps its sockets, state and default output.
struct Home {
  std::string run_directory;
  std::string trace_directory;

  /// The home whose files are all below `directory`, as RINGTAIL_HOME gives it.
  static Home below(const std::string& directory);

  /// The home of the daemon that this process controls or is: RINGTAIL_HOME, else LTTNG_HOME,
  /// else the system's for root and the user's own for anyone else.
  static Home current();

  /// The homes of every daemon that a program reports to.
  static std::vector<Home> of_program();

  std::string control_socket() const { return run_directory + "/control.sock"; }
  /// Holds only what programs need, so that it can be mounted in a container.
  std::string app_directory() const { return run_directory + "/programs"; }
  std::string app_socket() const { return app_directory() + "/apps.sock"; }
  std::string lock_file() const { return run_directory + "/ringtaild.lock"; }
  std::string pid_file() const { return run_directory + "/ringtaild.pid"; }
  std::string log_file() const { return run_directory + "/ringtaild.log"; }
  std::string state_directory() const { return run_directory + "/sessions"; }
  /// The saved sessions that a daemon loads when it starts.
  std::string auto_directory() const;
  bool is_system() const;
};

}  // namespace ringtail
