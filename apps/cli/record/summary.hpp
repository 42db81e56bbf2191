#pragma once

#include <string>

#include "apps/cli/invocation/console.hpp"
#include "apps/cli/record/traced_command.hpp"
#include "protocol/messages/replies.hpp"

namespace ringtail::cli {

/// A finished recording.
struct Recording {
  CommandEnd end;
  SessionStatus status;
  /// Of the snapshot, if one was taken.
  Counts counts;
  /// Empty if there was nothing to write, and so no trace.
  std::string trace;
  /// False if only the kernel's events were asked for by name.
  bool expects_programs = true;
  bool was_attached = false;
  /// Those of --snapshot-on.
  std::vector<TriggerStatus> triggers;
};

/// Tells what was recorded and lost, where it is and what to do next. The lines go to standard
/// error, since standard output is the command's.
void summarize(Console& console, const Recording& recording);

}  // namespace ringtail::cli
