// Cutting a session's trace into chunks.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands.hpp"
#include "apps/cli/invocation.hpp"
#include "apps/cli/setting_flags.hpp"
#include "apps/cli/status_text.hpp"
#include "apps/lib/client/quantities.hpp"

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

template <class T>
auto above_zero(Result<T> (*parse)(std::string_view)) {
  return [parse](const std::string& text) -> Result<T> {
    RINGTAIL_LET(value, parse(text));
    return value != 0 ? Result<T>(value) : fail(ErrorCode::usage, "it must be above 0");
  };
}

Result<> run_enable_rotation(Invocation& call) {
  RotationSchedule wanted;
  RINGTAIL_TRY(call.flags.read("--timer", wanted.period_us, above_zero(parse_microseconds)));
  RINGTAIL_TRY(call.flags.read("--size", wanted.size, above_zero(parse_size)));
  RINGTAIL_TRY(call.flags.read("--keep", wanted.keep_count, above_zero(parse_count)));
  RINGTAIL_TRY(call.flags.read("--keep-size", wanted.keep_size, above_zero(parse_size)));
  if (wanted == RotationSchedule{}) {
    return fail(ErrorCode::usage, "give --timer, --size, --keep or --keep-size");
  }
  RINGTAIL_LET(session, call.session());
  RINGTAIL_TRY(call.tell(request::EnableRotation{session, wanted}));
  call.confirm(session, fmt::format("Session {}: {}.", session, describe_rotation(wanted)));
  return {};
}

Result<> run_disable_rotation(Invocation& call) {
  request::DisableRotation disable{.period = call.flags.has("--timer"),
                                   .size = call.flags.has("--size"),
                                   .retention = call.flags.has("--keep")};
  if (!disable.period && !disable.size && !disable.retention) {
    return fail(ErrorCode::usage, "give --timer, --size or --keep");
  }
  RINGTAIL_LET(session, call.session());
  disable.session = session;
  RINGTAIL_TRY(call.tell(disable));
  call.confirm(session, fmt::format("Session {}: that part of its rotation is off.", session));
  return {};
}

}  // namespace

Command rotate_command() {
  return {.name = "rotate",
          .summary = "Archive what has been recorded so far as a trace of its own",
          .operands = "[SESSION]",
          .most_operands = 1,
          .options = {{"-n,--no-wait", "", "Omit the path"}},
          .details =
              "Recording goes on. A local chunk is then yours to read, move or delete; one for a\n"
              "relay or a consumer is still on its way.",
          .examples = {"rotate nightly"},
          .run = run_rotate};
}

Command enable_rotation_command() {
  return {.name = "enable-rotation",
          .summary = "Rotate a session by time or size, and limit what it keeps",
          .options = session_option() +
                     Options{{"--timer", "PERIOD", "Rotate this often, such as 30s, 10m or 1h"},
                             {"--size", "SIZE", "Rotate when a chunk has reached this size"},
                             {"--keep", "N", "Delete all but the newest N chunks"},
                             {"--keep-size", "SIZE", "Delete the oldest chunks above this total"}},
          .details =
              "A period in which nothing was recorded makes no chunk. The limits apply at\n"
              "each rotation, and never to the newest chunk.",
          .examples = {"enable-rotation --timer 1h --keep 24",
                       "enable-rotation --size 100M --keep-size 10G"},
          .run = run_enable_rotation};
}

Command disable_rotation_command() {
  return {.name = "disable-rotation",
          .summary = "Stop rotating a session by time or size",
          .options = session_option() + Options{{"--timer", "", "The rotation by time"},
                                                {"--size", "", "The rotation by size"},
                                                {"--keep", "", "Both limits on what is kept"}},
          .examples = {"disable-rotation --timer"},
          .run = run_disable_rotation};
}

}  // namespace ringtail::cli
