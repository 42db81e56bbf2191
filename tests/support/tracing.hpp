#pragma once

// Real processes in a home of their own. A test program that uses this NEEDS ringtail_cli and
// ringtaild.

#include <gtest/gtest.h>

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "protocol/ctf/counts.hpp"
#include "protocol/os/home.hpp"
#include "tests/support/babeltrace.hpp"
#include "tests/support/process.hpp"
#include "tests/support/temp_directory.hpp"

namespace ringtail::test {

/// The path of a program in the build's bin/, and of one in its tests/bin/.
std::string product_program(const std::string& name);
std::string test_program(const std::string& name);

/// A RINGTAIL_HOME, at first with no daemon. At the end a daemon from `start_daemon` gets SIGTERM
/// and must exit with 0, which catches sanitizer reports; one started on demand is ended too.
class Tracing {
 public:
  Tracing() = default;
  Tracing(const Tracing&) = delete;
  Tracing& operator=(const Tracing&) = delete;
  ~Tracing();

  Home home() const { return Home::below(directory_.path()); }

  /// A path in the home, for traces and other files.
  std::string path(const std::string& name) const { return directory_ / name; }

  /// What puts a process in this home, followed by `more`.
  Environment environment(const Environment& more = {}) const;

  /// Starts ringtaild in the foreground, also after an earlier one, and waits until it answers.
  void start_daemon(const Arguments& flags = {}, const Environment& more = {});

  /// The same through a whole command line, such as one that begins with prlimit.
  void start_daemon_with(const Arguments& command, const Environment& more = {});

  /// SIGTERM; expects exit status 0. `err` holds the daemon's log.
  Finished stop_daemon();

  /// SIGKILL.
  void kill_daemon();

  Process& daemon() { return *daemon_; }

  /// The pid of whichever daemon listens in the home; nothing if none does.
  std::optional<pid_t> daemon_pid() const;

  Finished ringtail(const Arguments& arguments, const Environment& more = {}) const;
  Process start_ringtail(const Arguments& arguments, const Environment& more = {}) const;

  /// Runs ringtail, expects exit status 0 and returns its standard output.
  std::string ok(const Arguments& arguments, const Environment& more = {}) const;

  /// The same with --json. Callers include <nlohmann/json.hpp>.
  nlohmann::json json(const Arguments& arguments) const;

  /// What `status --json` says of a session; an empty name means the current one.
  nlohmann::json status(const std::string& session = "") const;

  /// The sum over a session's channels.
  Counts counts(const std::string& session = "") const;

  /// Creates a session that records `pattern` to `path(name)`, in a channel0 with
  /// `channel_flags`, and starts it. Returns that path.
  std::string start_session(const std::string& name, const std::string& pattern = "*",
                            const Arguments& channel_flags = {}) const;

  /// Starts a program in this home. A first word that names a program in tests/bin/ means that one.
  Process start_program(Arguments command, const Environment& more = {}) const;
  Finished run_program(const Arguments& command, const Environment& more = {}) const;

 private:
  TempDirectory directory_;
  std::optional<Process> daemon_;
};

/// The "counts" of a session, a channel, a snapshot or a recording in ringtail's JSON.
Counts counts_in(const nlohmann::json& owner);

/// A test whose daemon is running when it begins.
class TracingTest : public testing::Test, public Tracing {
 protected:
  void SetUp() override { start_daemon(); }
};

}  // namespace ringtail::test
