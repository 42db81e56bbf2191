#include "apps/analysis/diff/diff.hpp"
#include "apps/cli/arguments/reading_flags.hpp"
#include "apps/cli/commands/commands.hpp"
#include "apps/flags/quantities.hpp"

namespace ringtail::cli {
namespace {

Result<analysis::DiffOptions> read_diff_options(const Invocation& call) {
  const bool as_json = call.console.wants_json();
  analysis::DiffOptions options{.top = as_json ? 0 : kRowsForPeople, .as_json = as_json};
  RINGTAIL_TRY(call.flags.read("--top", options.top, parse_count));
  RINGTAIL_TRY(call.flags.read("--noise", options.noise, analysis::parse_percentage));
  for (const std::string& text : call.flags.values("--fail-if")) {
    const auto condition = analysis::Condition::parse(text);
    if (!condition) {
      return fail(ErrorCode::usage, "--fail-if: " + condition.error().message);
    }
    options.conditions.push_back(*condition);
  }
  return options;
}

Result<> run_diff(Invocation& call) {
  if (call.flags.operands.size() != 2) {
    return fail(ErrorCode::usage, "name two traces: the one before a change, and the one after");
  }
  RINGTAIL_LET(options, read_diff_options(call));
  RINGTAIL_LET(before, open_source(call, {call.flags.operands[0]}, "before: "));
  RINGTAIL_LET(after, open_source(call, {call.flags.operands[1]}, "after: "));
  RINGTAIL_LET(has_regressed, analysis::diff(*before, *after, options));
  call.exit_status = has_regressed || before->damage_count + after->damage_count > 0 ? 1 : 0;
  return {};
}

}  // namespace

Command diff_command() {
  return {
      {.name = "diff",
       .summary = "Compare the spans, rates and counters of two traces",
       .operands = "TRACE TRACE",
       .most_operands = 2,
       .flags =
           FlagTable{{"--fail-if", "CONDITION",
                      "Exit with 1 if a figure changed by more than this and more than chance "
                      "explains. May be repeated",
                      Occurs::repeatedly},
                     {"--noise", "PERCENT",
                      "Mark changes of up to this size as noise (default: 5%). A condition has its "
                      "own limit"},
                     top_flag()} +
           source_flags(),
       .details =
           "The first trace is the one before a change, and the second the one after. Each is a "
           "session or a directory. --begin, --end, --event and --filter apply to both, as in "
           "stats.\n\n"
           "CONDITION is a name, a figure and a change with its sign. * in the name matches any "
           "text. The figures are p50 to p99 of a span, function or system call; the rate or count "
           "of one of those or of an event; and the mean of a counter. The change is a percentage, "
           "a time, or a number in the figure's unit.",
       .examples = {"diff old/ new/", "diff --fail-if 'web:request p99 +10%' old/ new/",
                    "diff --fail-if 'db:* p50 +2ms' --fail-if 'web:request rate -5%' old/ new/"}},
      run_diff};
}

}  // namespace ringtail::cli
