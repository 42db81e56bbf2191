#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/messages/replies.hpp"
#include "shm/kernel/activities.hpp"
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

/// Of the running kernel. The first call reads its symbols.
const Activities& kernel_activities();

/// The kernel as one program, with its tracepoints, or its system calls and their arguments.
Result<ProgramList> list_events(EventKind kind);

}  // namespace ringtail::kernel
