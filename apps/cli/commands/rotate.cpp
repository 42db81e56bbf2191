#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.hpp"

namespace ringtail::cli {
namespace {

Result<> run_rotate(Invocation& call) {
  RINGTAIL_LET(session, call.session_or_current(call.flags.operand()));
  RINGTAIL_LET(rotated, call.ask(request::Rotate{session}));
  call.confirm(session, call.flags.has("--no-wait")
                            ? fmt::format("Session {} rotated.", session)
                            : fmt::format("Chunk {} of session {} {} {}", rotated.chunk, session,
                                          rotated.path.starts_with('/') ? "is now readable at"
                                                                        : "is on its way to",
                                          rotated.path));
  call.console.document()["chunk"] = {{"id", rotated.chunk}, {"path", rotated.path}};
  call.console.warn(rotated.warnings);
  return {};
}

}  // namespace

Command rotate_command() {
  return {{.name = "rotate",
           .summary = "Archive what has been recorded so far as a trace of its own",
           .operands = "[SESSION]",
           .most_operands = 1,
           .flags = {{"-n,--no-wait", "", "Omit the path"}},
           .details =
               "Recording goes on. A local chunk is then yours to read, move or delete; one for a "
               "relay or a consumer is still on its way.",
           .examples = {"rotate nightly"}},
          run_rotate};
}

}  // namespace ringtail::cli
