#include "apps/cli/arguments/setting_flags.hpp"
#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/confirmations.hpp"

namespace ringtail::cli {
namespace {

Result<> run_status(Invocation& call) {
  if (call.flags.operand() && call.flags.has("--session")) {
    return fail(ErrorCode::usage, "the session is named twice");
  }
  RINGTAIL_LET(session, call.flags.operand() ? *call.flags.operand() : call.session());
  RINGTAIL_LET(status, call.ask(request::GetStatus{session}));
  show_status(call, status);
  return {};
}

}  // namespace

Command status_command() {
  return {{.name = "status",
           .summary = "Show a session: what each rule matched, what was recorded and lost",
           .operands = "[SESSION]",
           .most_operands = 1,
           .flags = session_flag(),
           .examples = {"status", "status nightly --json"}},
          run_status};
}

}  // namespace ringtail::cli
