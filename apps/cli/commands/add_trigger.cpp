#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/arguments/trigger_flags.hpp"
#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/trigger_output.hpp"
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

}  // namespace

Command add_trigger_command() {
  return {{.name = "add-trigger",
           .summary = "Have the daemon act on an event, a level or a rotation",
           .operands = "--condition TYPE ... --action TYPE ...",
           .most_operands = kMaxTriggerActions + 2,
           .flags = trigger_flags(),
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
               "Types of event: user, jul, log4j, log4j2, python, kernel, syscall, syscall:entry, "
               "syscall:exit, kprobe, kernel:uprobe, usdt and call. A call fires when it begins "
               "or, if the filter or a capture reads ret or duration_ns, when it returns. A user "
               "has at most 256 triggers.",
           .examples = {"add-trigger --condition event-rule-matches --log-level ERR.. "
                        "--action snapshot-session flight",
                        "add-trigger --name filling --condition buffer-usage-high nightly "
                        "--threshold 80% --action notify"}},
          run_add_trigger};
}

}  // namespace ringtail::cli
