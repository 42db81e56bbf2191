#include <fmt/format.h>

#include "apps/cli/arguments/setting_flags.hpp"
#include "apps/cli/commands/commands.hpp"

namespace ringtail::cli {
namespace {

Result<> run_register_consumer(Invocation& call) {
  if (!call.flags.operand()) {
    return fail(ErrorCode::usage, "name the socket that the consumer listens on");
  }
  RINGTAIL_LET(socket, absolute_output(*call.flags.operand()));
  RINGTAIL_LET(session, call.session());
  RINGTAIL_TRY(call.tell(request::RegisterConsumer{session, socket}));
  call.confirm(session, fmt::format("Session {} will be sent to {}", session, socket));
  return {};
}

}  // namespace

Command register_consumer_command() {
  return {
      {.name = "register-consumer",
       .summary = "Send a session's trace to a program of your own, in place of its output",
       .operands = "SOCKET",
       .most_operands = 1,
       .flags = session_flag(),
       .details =
           "The program must already listen on the Unix socket, and the session must never have "
           "been started. What the program does not take in time is counted as lost.",
       .examples = {"register-consumer /run/user/1000/counter.sock"}},
      run_register_consumer};
}

}  // namespace ringtail::cli
