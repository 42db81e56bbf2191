#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/arguments/trigger_flags.hpp"
#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/status_text.hpp"
#include "apps/cli/replies/trigger_output.hpp"

namespace ringtail::cli {
namespace {

Result<> run_remove_trigger(Invocation& call) {
  if (!call.flags.operand()) {
    return fail(ErrorCode::usage, "name the trigger to remove");
  }
  RINGTAIL_LET(owner, read_owner(call.flags));
  RINGTAIL_LET(last, call.ask(request::RemoveTrigger{*call.flags.operand(), owner}));
  call.console.say(fmt::format("Trigger {} removed; it fired {}.", last.config.name,
                               counted(last.fired, "time")));
  call.console.warn(failures_of(last));
  call.console.document()["trigger"] = json_of(last);
  return {};
}

}  // namespace

Command remove_trigger_command() {
  return {{.name = "remove-trigger",
           .summary = "Remove a trigger, once it has acted on the events so far",
           .operands = "NAME",
           .most_operands = 1,
           .flags = owner_flag(),
           .examples = {"remove-trigger trigger0"}},
          run_remove_trigger};
}

}  // namespace ringtail::cli
