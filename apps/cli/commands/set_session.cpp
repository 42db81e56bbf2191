#include <fmt/format.h>

#include "apps/cli/commands/commands.hpp"
#include "apps/lib/client/remembered.hpp"

namespace ringtail::cli {
namespace {

Result<> run_set_session(Invocation& call) {
  const auto session = call.flags.operand();
  if (!session) {
    return fail(ErrorCode::usage, "name the session to make the current one");
  }
  RINGTAIL_TRY(call.ask(request::GetStatus{*session}));
  RINGTAIL_TRY(remember(Remembered::current_session, *session));
  call.confirm(*session, fmt::format("Session {} is now the current one.", *session));
  return {};
}

}  // namespace

Command set_session_command() {
  return {{.name = "set-session",
           .summary = "Choose the session that commands act on when they name none",
           .operands = "SESSION",
           .most_operands = 1,
           .examples = {"set-session nightly"}},
          run_set_session};
}

}  // namespace ringtail::cli
