#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/trigger_output.hpp"

namespace ringtail::cli {
namespace {

Result<> run_list_triggers(Invocation& call) {
  RINGTAIL_LET(list, call.ask(request::ListTriggers{}));
  Json& listed = call.console.document()["triggers"] = Json::array();
  for (const TriggerStatus& trigger : list.triggers) {
    for (const std::string& line : describe_trigger(trigger)) {
      call.console.say(line);
    }
    listed.push_back(json_of(trigger));
  }
  if (list.triggers.empty()) {
    call.console.say("There are no triggers.");
  }
  return {};
}

}  // namespace

Command list_triggers_command() {
  return {{.name = "list-triggers",
           .summary = "List the triggers, how often they fired and what failed",
           .examples = {"list-triggers"}},
          run_list_triggers};
}

}  // namespace ringtail::cli
