// The flags of the commands that read a trace. What they do is in the library beside this file.

#include <filesystem>
#include <nlohmann/json.hpp>

#include "apps/cli/commands.hpp"
#include "apps/cli/invocation.hpp"
#include "apps/cli/read/export.hpp"
#include "apps/cli/read/report.hpp"
#include "apps/cli/read/stats.hpp"
#include "apps/cli/read/tail.hpp"
#include "apps/cli/read/view.hpp"
#include "apps/cli/trace_argument.hpp"
#include "apps/lib/client/quantities.hpp"

namespace ringtail::cli {
namespace {

constexpr std::size_t kMostTraces = 4096;
constexpr std::size_t kRowsForPeople = 20;

constexpr const char* kSourceDetails =
    "TRACE is a session, or a directory with traces anywhere below it; several are merged. The\n"
    "default is the current session, and else the last recording. TIME is 14:03:09.25,\n"
    "'2026-03-01 14:03', 2026-03-01T14:03:09Z, seconds since the epoch, a timestamp_ns, or +1.5s\n"
    "after the first event. What is whole in a damaged trace is read, the rest is named, and the\n"
    "exit status is 1.";

Options selection_options() {
  return {{"-e,--event", "PATTERN", "Only events with such a name; * matches anything",
           Occurs::repeatedly},
          {"-f,--filter", "EXPR", "Only events that pass this filter, written as for recording"}};
}

Options source_options() {
  return Options{{"-b,--begin", "TIME", "Leave out events before this time"},
                 {"--end", "TIME", "Leave out events after this time"}} +
         selection_options();
}

Option colour_option() {
  return {"--color", "auto|always|never", "When to use colour (default: on a terminal)"};
}

Result<reading::Colour> read_colour(const Flags& flags) {
  RINGTAIL_TRY(flags.at_most_one_of({"--json", "--color"}));
  std::size_t colour = 0;
  RINGTAIL_TRY(flags.read("--color", colour, [](const std::string& word) {
    return parse_choice(word, {"auto", "always", "never"});
  }));
  return static_cast<reading::Colour>(colour);
}

/// Opens the traces that the command line names and gives them to `action`.
template <class Action>
Result<> with_source(Invocation& call, Action action) {
  reading::SourceOptions options{.begin = call.flags.value("--begin"),
                                 .end = call.flags.value("--end"),
                                 .patterns = call.flags.list("--event"),
                                 .filter = call.flags.value("--filter").value_or("")};
  for (std::size_t index = 0; index == 0 || index < call.flags.operands.size(); ++index) {
    RINGTAIL_LET(path, find_trace(call, call.flags.operand(index)));
    options.paths.push_back(std::move(path));
  }
  RINGTAIL_LET(source, reading::Source::open(options, [&](const std::string& message) {
                 call.console.warn(message);
               }));
  Result<> outcome = action(*source);
  call.exit_status = source->damage_count > 0 ? 1 : 0;
  return outcome;
}

Result<> run_view(Invocation& call) {
  RINGTAIL_TRY(call.flags.at_most_one_of({"--json", "--symbols"}));
  RINGTAIL_LET(colour, read_colour(call.flags));
  return with_source(call, [&](reading::Source& source) {
    return reading::view(source, {colour, call.flags.has("--symbols"), call.console.wants_json()});
  });
}

Result<> run_tail(Invocation& call) {
  RINGTAIL_LET(colour, read_colour(call.flags));
  RINGTAIL_LET(session, call.session_or_current(call.flags.operand()));
  RINGTAIL_LET(status, call.ask(request::GetStatus{session}));
  request::Follow follow{session};
  const auto fetch = [&]() -> Result<Followed> {
    Result<Followed> followed = call.ask(follow);
    if (!followed && follow.follower != 0 && followed.error().code == ErrorCode::timed_out) {
      call.console.warn(
          "tail lost its place, after a long pause or a restart of the daemon, and skips to the "
          "present");
      followed = call.ask(request::Follow{session});
    }
    if (followed && std::exchange(follow.follower, followed->follower) == 0) {
      // Also beside JSON, since scripts need to know from when they see every event.
      std::fprintf(stderr, "Following session %s%s.\n", printable(session).c_str(),
                   status.config.active ? "" : ", which is not recording");
    }
    return followed;
  };
  return reading::tail({call.flags.list("--event"), call.flags.value("--filter").value_or(""),
                        colour, call.console.wants_json()},
                       fetch, [&](const std::string& message) { call.console.warn(message); });
}

Result<> run_stats(Invocation& call) {
  const bool as_json = call.console.wants_json();
  reading::StatsOptions options{call.flags.list("--histogram"), as_json ? 0 : kRowsForPeople,
                                as_json};
  RINGTAIL_TRY(call.flags.read("--top", options.top, parse_count));
  return with_source(call,
                     [&](reading::Source& source) { return reading::stats(source, options); });
}

/// Says where a file went, and returns the document that --json prints.
Json& announce_file(Invocation& call, const reading::Source& source, const std::string& path,
                    std::uint64_t events) {
  std::error_code ignored;
  const std::string whole_path = std::filesystem::absolute(path, ignored).lexically_normal();
  call.console.say("Wrote " + reading::counted(events, "event") + " to " + whole_path);
  return call.console.document() = {{"output", whole_path},
                                    {"count", events},
                                    {"complete", source.doubts().empty()},
                                    {"incomplete_because", source.doubts()},
                                    {"lost",
                                     {{"events", source.loss.events},
                                      {"packets", source.loss.packets},
                                      {"earlier_events", source.loss.earlier_events}}}};
}

Result<reading::ExportFormat> export_format(const Flags& flags,
                                            const std::optional<std::string>& file) {
  std::size_t choice = 0;
  RINGTAIL_TRY(flags.read("--format", choice, [](const std::string& word) {
    return parse_choice(word, {"jsonl", "csv", "perfetto"});
  }));
  if (flags.has("--format") || !file) {
    return static_cast<reading::ExportFormat>(choice);
  }
  if (const auto suggested = reading::format_of_file(*file)) {
    return *suggested;
  }
  return fail(ErrorCode::usage,
              quote(*file) + " does not end in .jsonl, .csv or .pftrace; give --format");
}

Result<> run_export(Invocation& call) {
  const auto file =
      call.flags.value("--output") == "-" ? std::nullopt : call.flags.value("--output");
  RINGTAIL_LET(format, export_format(call.flags, file));
  if (!file && call.console.wants_json() && format != reading::ExportFormat::json_lines) {
    return fail(ErrorCode::usage, "--json with this format needs --output");
  }
  return with_source(call, [&](reading::Source& source) -> Result<> {
    RINGTAIL_LET(count, reading::export_events(source, format, file));
    if (file) {
      announce_file(call, source, *file, count);
    }
    return {};
  });
}

Result<> run_report(Invocation& call) {
  reading::ReportOptions options{call.flags.value("--output").value_or("ringtail-report.html")};
  RINGTAIL_TRY(call.flags.read("--detail", options.detail, parse_count));
  if (options.path == "-" && call.console.wants_json()) {
    return fail(ErrorCode::usage, "--json needs the report to go to a file");
  }
  return with_source(call, [&](reading::Source& source) -> Result<> {
    RINGTAIL_LET(summary, reading::write_report(source, options));
    if (options.path == "-") {
      return {};
    }
    announce_file(call, source, options.path, summary.events)["aggregated"] = summary.is_aggregated;
    if (summary.is_aggregated) {
      call.console.say(
          "It counts every event but draws only some; --begin and --end give more detail.");
    }
    return {};
  });
}

}  // namespace

Command view_command() {
  return {.name = "view",
          .summary = "Print the events of a trace",
          .operands = "[TRACE]...",
          .most_operands = kMostTraces,
          .options = source_options() +
                     Options{{"--symbols", "", "Show the function, file and line of addresses"},
                             colour_option()},
          .details = std::string(kSourceDetails) + "\nWith --json, each event is one line of JSON.",
          .examples = {"view", "view -e 'shop:*' --filter 'price > 100' ./trace",
                       "view --begin +2s --end +2.5s --symbols"},
          .run = run_view};
}

Command tail_command() {
  return {.name = "tail",
          .summary = "Print a running session's events as they happen",
          .operands = "[SESSION]",
          .most_operands = 1,
          .options = selection_options() + Options{colour_option()},
          .details =
              "It ends with the session, and takes nothing from its trace. With --json, each\n"
              "event is one line of JSON.",
          .examples = {"tail", "tail nightly -e 'shop:*' --filter 'price > 100'"},
          .run = run_tail};
}

Command stats_command() {
  return {.name = "stats",
          .summary = "Count a trace's events, and time its spans, functions and system calls",
          .operands = "[TRACE]...",
          .most_operands = kMostTraces,
          .options = source_options() +
                     Options{{"--histogram", "FIELD",
                              "Add a histogram of a numeric field or context", Occurs::repeatedly},
                             {"--top", "N",
                              "Rows in each table; 0 for all (default: 20, or all with --json)"}},
          .details = kSourceDetails,
          .examples = {"stats", "stats -e shop:order --histogram price ./trace"},
          .run = run_stats};
}

Command export_command() {
  return {.name = "export",
          .summary = "Convert a trace to JSON Lines, CSV or Perfetto's format",
          .operands = "[TRACE]...",
          .most_operands = kMostTraces,
          .options = Options{{"-o,--output", "FILE", "Where to write (default: standard output)"},
                             {"--format", "jsonl|csv|perfetto",
                              "What to write (default: by FILE, or jsonl)"}} +
                     source_options(),
          .details = kSourceDetails,
          .examples = {"export -o app.pftrace", "export --format csv -e shop:order ./trace"},
          .run = run_export};
}

Command report_command() {
  return {
      .name = "report",
      .summary = "Make an HTML page with a trace's timeline and latencies",
      .operands = "[TRACE]...",
      .most_operands = kMostTraces,
      .options = Options{{"-o,--output", "FILE", "Where to write (default: ringtail-report.html)"},
                         {"--detail", "N",
                          "The most spans, and other events, to draw (default: 100000)"}} +
                 source_options(),
      .details = kSourceDetails,
      .examples = {"report", "report -o slow.html --begin +2s --end +2.5s ./trace"},
      .run = run_report};
}

}  // namespace ringtail::cli
