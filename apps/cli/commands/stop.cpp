#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/confirmations.hpp"
#include "apps/cli/replies/status_json.hpp"

namespace ringtail::cli {
namespace {

Result<> run_stop(Invocation& call) {
  RINGTAIL_LET(session, call.session_or_current(call.flags.operand()));
  RINGTAIL_LET(status, call.ask(request::Stop{session}));
  report_ending(call, status, "stopped");
  call.console.document()["session"] = json_of(status);
  return {};
}

}  // namespace

Command stop_command() {
  return {{.name = "stop",
           .summary = "Stop recording, and report what was recorded and lost",
           .operands = "[SESSION]",
           .most_operands = 1,
           .flags = {no_wait_flag()},
           .examples = {"stop nightly"}},
          run_stop};
}

}  // namespace ringtail::cli
