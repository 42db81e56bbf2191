#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands.hpp"
#include "apps/cli/invocation.hpp"
#include "apps/cli/status_text.hpp"
#include "apps/cli/triggers/trigger_flags.hpp"
#include "apps/cli/triggers/trigger_output.hpp"
#include "apps/lib/client/notification_reader.hpp"
#include "apps/lib/client/quantities.hpp"
#include "protocol/session/trigger_checks.hpp"

namespace ringtail::cli {
namespace {

Result<> run_add_trigger(Invocation& call) {
  RINGTAIL_LET(wanted, read_trigger(call.flags.words, call.console));
  RINGTAIL_TRY(validate(wanted));
  RINGTAIL_LET(added, call.ask(request::AddTrigger{wanted}));
  call.console.say(fmt::format("Trigger {} added.", added.config.name));
  call.console.warn(added.warnings);
  call.console.document()["trigger"] = json_of(added);
  return {};
}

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

Command add_trigger_command() {
  return {.name = "add-trigger",
          .summary = "Have the daemon act on an event, a level or a rotation",
          .operands = "--condition TYPE ... --action TYPE ...",
          .most_operands = kMaxTriggerActions + 2,
          .options = trigger_options(),
          .details =
              "Each flag belongs to the --condition or --action before it.\n\n"
              "Conditions:\n"
              "  event-rule-matches [--type TYPE] [--name PATTERN] ...\n"
              "  buffer-usage-high SESSION --threshold LEVEL [--channel CHANNEL]\n"
              "  buffer-usage-low SESSION --threshold LEVEL [--channel CHANNEL]\n"
              "  session-consumed-size SESSION --threshold SIZE\n"
              "  session-rotation-ongoing SESSION\n"
              "  session-rotation-completed SESSION\n\n"
              "Actions:\n"
              "  notify\n"
              "  start-session, stop-session, rotate-session or snapshot-session SESSION\n\n"
              "Types of event: user, jul, log4j, log4j2, python, kernel, syscall, syscall:entry,\n"
              "syscall:exit, kprobe and kernel:uprobe.",
          .examples = {"add-trigger --condition event-rule-matches --log-level ERR.. "
                       "--action snapshot-session flight",
                       "add-trigger --name filling --condition buffer-usage-high nightly "
                       "--threshold 80% --action notify"},
          .run = run_add_trigger};
}

Command list_triggers_command() {
  return {.name = "list-triggers",
          .summary = "List the triggers, how often they fired and what failed",
          .examples = {"list-triggers"},
          .run = run_list_triggers};
}

Command remove_trigger_command() {
  return {.name = "remove-trigger",
          .summary = "Remove a trigger, once it has acted on the events so far",
          .operands = "NAME",
          .most_operands = 1,
          .options = owner_option(),
          .examples = {"remove-trigger trigger0"},
          .run = run_remove_trigger};
}

Command notifications_command() {
  return {.name = "notifications",
          .summary = "Wait for the notifications of triggers, and print them",
          .operands = "[TRIGGER]...",
          .most_operands = kMaxTriggersOfUser,
          .options = {{"-c,--count", "N", "End after N; fail if the timeout comes first"},
                      {"-t,--timeout", "TIME", "End after this long, such as 30s"},
                      {"--kept", "", "Begin with the earlier ones that the daemon has kept"}},
          .details = "With --json, each notification and each count of dropped ones is one line.",
          .examples = {"notifications", "notifications --count 1 --timeout 10m trigger0"},
          .run = run_notifications};
}

}  // namespace ringtail::cli
