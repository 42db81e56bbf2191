#include <fmt/format.h>

#include "apps/cli/commands/commands.hpp"

namespace ringtail::cli {
namespace {

Result<> run_start(Invocation& call) {
  RINGTAIL_LET(session, call.session_or_current(call.flags.operand()));
  RINGTAIL_TRY(call.tell(request::Start{session}));
  call.confirm(session, fmt::format("Session {} started.", session));
  return {};
}

}  // namespace

Command start_command() {
  return {{.name = "start",
           .summary = "Start recording",
           .operands = "[SESSION]",
           .most_operands = 1,
           .examples = {"start nightly"}},
          run_start};
}

}  // namespace ringtail::cli
