#pragma once

#include "tests/support/tracing.hpp"

namespace ringtail::test {

/// Builds programs from shell scripts, as their own projects would, and records them.
class CompatTest : public TracingTest {
 protected:
  /// Runs `script` in `directory` and expects success. $SOURCES is the directory programs/, and
  /// $CC and $CXX are compilers that search it. This one builds for the system's LTTng.
  static void build_for_lttng(const std::string& directory, const std::string& script);

  /// The same in this test's home, after `eval "$(ringtail compat-env)"`.
  void build(const std::string& script) const;

  /// Runs `ringtail record` with `flags` on a shell command, in the home and with those exports.
  /// Returns the path of the trace.
  std::string record(const std::string& flags, const std::string& command);

  /// Each event with its log level and model URI, and without its time and CPU.
  static Lines described_events(const std::string& trace);

  /// Runs `script` in this test's home, with the exports.
  Finished shell(const std::string& script) const;

  /// The same without the exports.
  Finished plain_shell(const std::string& script) const;

 private:
  int traces_ = 0;
};

}  // namespace ringtail::test
