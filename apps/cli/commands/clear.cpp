#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/arguments/operands.hpp"
#include "apps/cli/commands/commands.hpp"

namespace ringtail::cli {
namespace {

Result<> clear_one(Invocation& call, const std::string& session) {
  RINGTAIL_TRY(call.tell(request::Clear{session}));
  call.console.say(fmt::format("Session {} cleared.", session));
  call.console.document()["sessions"].push_back({{"name", session}});
  return {};
}

}  // namespace

Command clear_command() {
  return {{.name = "clear",
           .summary = "Delete what a session has recorded so far",
           .operands = "[SESSION]",
           .most_operands = 1,
           .flags = {{"-a,--all", "", "Every session"}},
           .details = "A running session goes on recording, and its counts begin again at zero.",
           .examples = {"clear nightly"}},
          [](Invocation& call) { return for_chosen_sessions(call, clear_one); }};
}

}  // namespace ringtail::cli
