#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/status_text.hpp"
#include "apps/cli/replies/trigger_output.hpp"
#include "apps/flags/quantities.hpp"
#include "apps/lib/client/notification_reader.hpp"
#include "protocol/session/trigger_checks.hpp"

namespace ringtail::cli {
namespace {

Result<> print_notifications(Console& console, const Notifications& news, std::size_t most) {
  const auto print = [&](const std::string& line, const Json& json) {
    console.say(line);
    if (console.wants_json()) {
      std::puts(json_text(json).c_str());
    }
  };
  if (news.dropped != 0) {
    print(counted(news.dropped, "notification") + " dropped", {{"dropped", news.dropped}});
  }
  for (std::size_t index = 0; index < std::min(most, news.items.size()); ++index) {
    print(describe_notification(news.items[index]), json_of(news.items[index]));
  }
  return std::fflush(stdout) == 0 ? Result<>() : fail_errno("cannot write to standard output");
}

Result<> run_notifications(Invocation& call) {
  const Flags& flags = call.flags;
  std::optional<std::uint32_t> count;
  std::optional<std::uint64_t> timeout_us;
  RINGTAIL_TRY(flags.read("--count", count, parse_count));
  RINGTAIL_TRY(flags.read("--timeout", timeout_us, parse_microseconds));
  const Deadline deadline = deadline_after(timeout_us);
  const AwaitOnce await = [&](const request::AwaitNotifications& once) { return call.ask(once); };
  NotificationReader reader(flags.operands);
  if (!flags.has("--kept")) {
    RINGTAIL_TRY(reader.skip_to_now(await));
    call.console.remark("Waiting for notifications.");
  }
  for (std::size_t left = count ? *count : SIZE_MAX; left > 0;) {
    RINGTAIL_LET(news, reader.next(await, deadline));
    RINGTAIL_TRY(print_notifications(call.console, news, left));
    left -= std::min(left, news.items.size());
    // Under a flood there is always more, so the time is looked at here too.
    if (left > 0 && (news.items.empty() || (timeout_us != 0 && has_passed(deadline)))) {
      return count ? fail(ErrorCode::timed_out, fmt::format("{} of {} came in time", *count - left,
                                                            counted(*count, "notification")))
                   : Result<>();
    }
  }
  return {};
}

}  // namespace

Command notifications_command() {
  return {{.name = "notifications",
           .summary = "Wait for the notifications of triggers, and print them",
           .operands = "[TRIGGER]...",
           .most_operands = kMaxTriggersOfUser,
           .flags = {{"-c,--count", "N",
                      "End after N, and fail if the timeout comes first (default: no limit)"},
                     {"-t,--timeout", "TIME",
                      "End after this long, such as 30s (default: never). A number alone counts "
                      "microseconds"},
                     {"--kept", "",
                      "Begin with the earlier ones that the daemon has kept: each trigger's last "
                      "1,024, up to 1M"}},
           .details = "With --json, each notification and each count of dropped ones is one line.",
           .examples = {"notifications", "notifications --count 1 --timeout 10m trigger0"}},
          run_notifications};
}

}  // namespace ringtail::cli
