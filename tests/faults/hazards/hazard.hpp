#pragma once

// What the hazard tests share. programs/steps.h describes the program that they run.

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "protocol/messages/replies.hpp"
#include "tests/support/tracing.hpp"

namespace ringtail::test {

/// The status of a hazard_program that was not permitted one of its steps.
inline constexpr int kNotPermitted = 77;

/// `full` with RINGTAIL_SOAK, else `brief`.
int scaled(int brief, int full);

Arguments operator+(Arguments first, const Arguments& second);

/// "NAME=VALUE".
std::string step(const std::string& name, long value);

/// For each writer, how many events it made: those with `n` from 0 up to that.
using Ticks = std::map<int, int>;

/// Expects that the events with a writer and an `n` are exactly these, each once.
void expect_ticks(const Lines& events, const Ticks& expected);

/// A line of /proc/PID/status, such as "VmRSS", in its own unit.
long process_figure(pid_t pid, const std::string& name);

/// Why `command` cannot be run here; empty if it can.
std::string why_not(const Arguments& command);

/// Whether programs write to per-CPU rings on this machine.
bool has_rseq();

/// The bytes of a file, or the test fails.
std::string content_of(const std::string& path);

/// A home whose daemon the test starts itself.
class Hazard : public testing::Test, public Tracing {
 protected:
  /// Starts the current session, which records hazard:*, and returns its trace.
  std::string start_recording(const Arguments& channel_flags = {});

  /// Runs hazard_program, expects that it succeeds in silence, and returns its output.
  std::string run_steps(const Arguments& steps);

  /// Starts hazard_program, and returns when it has reached its first `wait`.
  Process start_steps(const Arguments& steps);

  /// Lets `program` go on to its next `wait`.
  static void resume(Process& program);
  static void expect_success(const Finished& finished);

  /// Stops the session and returns its events. Expects that `status` and babeltrace2 agree on
  /// them, and that the only loss is `lost`.
  Lines finish(const Loss& lost = {});

  SessionStatus session_status(const std::string& session = "hazard") const;
  DaemonInfo daemon_info() const;

  /// The session's warnings, one on each line.
  std::string warnings(const std::string& session = "hazard") const;

  /// Added to each channel's flags, and to each program's environment.
  Arguments ring_flags_;
  Environment ring_environment_;
};

enum class RingKind : std::uint8_t { per_cpu, per_thread, without_rseq };

struct RingSetup {
  RingKind kind;
  bool overwrite;
};
void PrintTo(const RingSetup& setup, std::ostream* out);

/// Runs in discard and overwrite mode on each kind of ring, with the daemon started.
class HazardOnRings : public Hazard, public testing::WithParamInterface<RingSetup> {
 protected:
  void SetUp() override;
  static bool uses_thread_rings() { return GetParam().kind != RingKind::per_cpu || !has_rseq(); }
};

}  // namespace ringtail::test
