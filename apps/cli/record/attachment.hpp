#pragma once

// What `record -p` does while it is attached.

#include <chrono>
#include <optional>

#include "apps/cli/invocation/invocation.hpp"
#include "apps/cli/record/distant_files.hpp"
#include "apps/cli/record/running_process.hpp"

namespace ringtail::cli {

struct Attachment {
  RunningProcess process;
  std::optional<std::chrono::nanoseconds> duration;
};

FlagTable attachment_flags();

/// Nothing if a command is to be recorded.
Result<std::optional<Attachment>> read_attachment(const Flags& flags);

/// Holds back the signals that end a recording, and returns where they come instead.
UniqueFd catch_end_signals();

/// Brings the process's programs into the started `session`. Returns when the time is over, one of
/// `signals` comes, or the process has ended. `files` is null if no stacks need names.
void stay_attached(Invocation& call, const Home& home, const std::string& session,
                   const Attachment& attachment, int signals, DistantFiles* files);

}  // namespace ringtail::cli
