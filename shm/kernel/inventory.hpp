#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/messages/replies.hpp"
#include "shm/kernel/tracefs.hpp"

namespace ringtail::kernel {

/// The groups of Ringtail's own probes start with this, and go on with the daemon's pid.
inline constexpr std::string_view kProbeGroupPrefix = "ringtail_";

struct Tracepoint {
  /// In the trace.
  std::string name;
  std::string system;
  std::string event;
};

struct Syscall {
  std::uint32_t number = 0;
  /// The kernel's and LTTng's, such as "newfstat".
  std::string name;
  /// The manual's, such as "fstat".
  std::string common_name;
};

/// What the running kernel offers.
struct Inventory {
  static Result<Inventory> read();

  /// The format of the call's own entry tracepoint, or six plain words if it has none.
  Format arguments_of(const Syscall& call) const;

  /// The format of raw_syscalls:`event`.
  Result<Format> raw_syscall_format(const std::string& event) const;

  Tracefs tracefs;
  /// Sorted by name.
  std::vector<Tracepoint> tracepoints;
};

/// Those that the kernel's headers named when Ringtail was built.
const std::vector<Syscall>& known_syscalls();

/// The kernel as one program, with its tracepoints, or its system calls and their arguments.
Result<ProgramList> list_events(EventKind kind);

}  // namespace ringtail::kernel
