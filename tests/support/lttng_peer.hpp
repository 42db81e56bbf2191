#pragma once

#include <optional>
#include <string>

#include "tests/support/process.hpp"
#include "tests/support/temp_directory.hpp"

namespace ringtail::test {

/// The system's LTTng, with a session daemon and a home of its own, never as root.
class LttngPeer {
 public:
  /// Returns once the daemon is ready. At the end it is killed, with its helpers.
  LttngPeer();

  /// A path in the home. Programs must be here, where LTTng's user can reach them.
  std::string path(const std::string& name) const { return home_ / name; }

  /// Runs a command as LTTng's user, in its home.
  Finished run_inside(const Arguments& command) const;

  /// Records while `command` runs, and returns the path of the trace. `rule` is what follows
  /// `lttng enable-event`.
  std::string record(Arguments rule, const Arguments& command);

 private:
  Process start(const Arguments& command) const;

  TempDirectory home_;
  std::optional<Process> daemon_;
  int traces_ = 0;
};

}  // namespace ringtail::test
