#include <fmt/format.h>

#include "apps/cli/arguments/setting_flags.hpp"
#include "apps/cli/commands/commands.hpp"

namespace ringtail::cli {
namespace {

Result<> run_regenerate(Invocation& call) {
  if (!call.flags.operand()) {
    return fail(ErrorCode::usage, "say what to regenerate: metadata or statedump");
  }
  RINGTAIL_LET(what, parse_choice(*call.flags.operand(), {"metadata", "statedump"}));
  RINGTAIL_LET(session, call.session());
  RINGTAIL_TRY(what == 0 ? call.tell(request::RegenerateMetadata{session})
                         : call.tell(request::RegenerateStateDump{session}));
  call.confirm(session, fmt::format("Session {}: {} regenerated.", session, *call.flags.operand()));
  return {};
}

}  // namespace

Command regenerate_command() {
  return {{.name = "regenerate",
           .summary = "Write a session's metadata or state dump again",
           .operands = "metadata|statedump",
           .most_operands = 1,
           .flags = session_flag(),
           .details = "New metadata has the wall clock's present offset, as after a step by NTP.",
           .examples = {"regenerate metadata"}},
          run_regenerate};
}

}  // namespace ringtail::cli
