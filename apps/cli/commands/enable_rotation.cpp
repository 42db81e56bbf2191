#include <fmt/format.h>

#include "apps/cli/arguments/setting_flags.hpp"
#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/status_text.hpp"
#include "apps/flags/quantities.hpp"

namespace ringtail::cli {
namespace {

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

}  // namespace

Command enable_rotation_command() {
  return {
      {.name = "enable-rotation",
       .summary = "Rotate a session by time or size, and limit what it keeps",
       .flags = session_flag() +
                FlagTable{{"--timer", "PERIOD",
                           "Rotate this often, such as 30s, 10m or 1h; from 10ms to 10 years. A "
                           "number alone counts microseconds"},
                          {"--size", "SIZE",
                           "Rotate when a chunk has reached this size. It can be larger by what "
                           "the rings hold"},
                          {"--keep", "N", "Delete all but the newest N chunks (default: keep all)"},
                          {"--keep-size", "SIZE",
                           "Delete the oldest chunks above this total (default: no limit)"}},
       .details = "A period in which nothing was recorded makes no chunk. The limits apply at "
                  "each rotation, and never to the newest chunk.",
       .examples = {"enable-rotation --timer 1h --keep 24",
                    "enable-rotation --size 100M --keep-size 10G"}},
      run_enable_rotation};
}

}  // namespace ringtail::cli
