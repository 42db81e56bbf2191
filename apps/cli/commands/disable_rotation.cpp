#include <fmt/format.h>

#include "apps/cli/arguments/setting_flags.hpp"
#include "apps/cli/commands/commands.hpp"

namespace ringtail::cli {
namespace {

Result<> run_disable_rotation(Invocation& call) {
  request::DisableRotation disable{.period = call.flags.has("--timer"),
                                   .size = call.flags.has("--size"),
                                   .retention = call.flags.has("--keep")};
  if (!disable.period && !disable.size && !disable.retention) {
    return fail(ErrorCode::usage, "give --timer, --size or --keep");
  }
  RINGTAIL_LET(session, call.session());
  disable.session = session;
  RINGTAIL_TRY(call.tell(disable));
  call.confirm(session, fmt::format("Session {}: that part of its rotation is off.", session));
  return {};
}

}  // namespace

Command disable_rotation_command() {
  return {{.name = "disable-rotation",
           .summary = "Stop rotating a session by time or size",
           .flags = session_flag() + FlagTable{{"--timer", "", "The rotation by time"},
                                               {"--size", "", "The rotation by size"},
                                               {"--keep", "", "Both limits on what is kept"}},
           .examples = {"disable-rotation --timer"}},
          run_disable_rotation};
}

}  // namespace ringtail::cli
