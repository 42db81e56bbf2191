// The life of a session.

#include <fmt/format.h>

#include <cctype>
#include <nlohmann/json.hpp>

#include "apps/cli/commands.hpp"
#include "apps/cli/control/destination_flags.hpp"
#include "apps/cli/invocation.hpp"
#include "apps/cli/setting_flags.hpp"
#include "apps/cli/status_json.hpp"
#include "apps/cli/status_text.hpp"
#include "apps/cli/triggers/snapshot_on.hpp"
#include "apps/lib/client/quantities.hpp"
#include "apps/lib/client/remembered.hpp"
#include "protocol/os/file.hpp"
#include "protocol/session/destination.hpp"

namespace ringtail::cli {
namespace {

Option no_wait_option() {
  return {"-n,--no-wait", "", "Omit the counts; the trace is complete on return in any case"};
}

/// The sessions that an operand or --all means.
Result<Words> chosen_sessions(Invocation& call) {
  if (!call.flags.has("--all")) {
    RINGTAIL_LET(session, call.session_or_current(call.flags.operand()));
    return Words{session};
  }
  if (call.flags.operand()) {
    return fail(ErrorCode::usage, "--all and a session's name exclude each other");
  }
  RINGTAIL_LET(list, call.ask(request::ListSessions{}));
  Words names;
  for (const SessionConfig& session : list.sessions) {
    names.push_back(session.settings.name);
  }
  return names;
}

/// Goes on after a failure, so that one session cannot hold up the rest, and returns the first.
Result<> for_chosen_sessions(Invocation& call, Result<> (*act)(Invocation&, const std::string&)) {
  RINGTAIL_LET(names, chosen_sessions(call));
  call.console.document()["sessions"] = Json::array();
  if (names.empty()) {
    call.console.say("There are no sessions.");
  }
  Result<> outcome;
  for (const std::string& name : names) {
    const Result<> acted = act(call, name);
    if (acted || (call.flags.has("--all") && acted.error().code == ErrorCode::session_not_found)) {
      continue;
    }
    if (outcome) {
      outcome = acted;
    } else {
      call.console.warn(acted.error().message);
    }
  }
  return outcome;
}

void report_ending(Invocation& call, const SessionStatus& status, const std::string& verb) {
  const Counts counts = total_counts(status);
  const std::string figures = fmt::format(
      ": {} recorded ({}){}, {}", counted(counts.recorded, "event"), describe_size(counts.bytes),
      counts.buffered == 0 ? "" : fmt::format(", {} buffered", counts.buffered),
      describe_loss(counts.lost));
  call.console.say(fmt::format("Session {} {}{}.", status.config.settings.name, verb,
                               call.flags.has("--no-wait") ? "" : figures));
  call.console.warn(shortcomings(status));
}

Result<> read_live_timer(Flags& flags, SessionSettings& settings) {
  if (!flags.has("--live")) {
    return {};
  }
  // In `create --live NAME`, the name has been taken for the flag's value.
  if (const auto word = flags.value("--live");
      word && !flags.operand() && std::isalpha(static_cast<unsigned char>(word->front())) != 0) {
    flags.operands = std::exchange(flags.given["--live"], {});
  }
  settings.live_timer_us = kDefaultLiveTimerUs;
  RINGTAIL_TRY(flags.read("--live", settings.live_timer_us, parse_microseconds));
  return settings.live_timer_us != 0 ? Result<>()
                                     : fail(ErrorCode::usage, "--live: it cannot be 0");
}

Result<> run_create(Invocation& call) {
  Flags& flags = call.flags;
  RINGTAIL_TRY(
      flags.at_most_one_of({"--output", "--set-url", "--ctrl-url", "--consumer", "--no-output"}));
  RINGTAIL_TRY(flags.at_most_one_of({"--live", "--output", "--consumer", "--no-output"}));
  RINGTAIL_TRY(flags.at_most_one_of({"--live", "--snapshot"}));
  RINGTAIL_LET(settings, read_session_settings(flags));
  RINGTAIL_TRY(read_live_timer(flags, settings));
  std::optional<std::string> place = flags.value("--set-url");
  if (const auto socket = flags.value("--consumer")) {
    place = location_of(ringtail::place::Consumer{*socket});
  } else if (!place && flags.has("--live") && !flags.has("--ctrl-url")) {
    place = kDefaultRelayUrl;
  }
  RINGTAIL_TRY(read_destination(flags, call.console, place, settings.output, settings.destination));
  settings.no_output = call.flags.has("--no-output");
  settings.name = call.flags.operand().value_or("");
  if (call.flags.operand() && settings.name.empty()) {
    return fail(ErrorCode::invalid_argument, "the session's name is empty");
  }
  RINGTAIL_LET(snapshot_on, read_snapshot_on(call.flags, settings));
  if (snapshot_on.rules.empty() && call.flags.has("--filter")) {
    return fail(ErrorCode::usage, "--filter needs --snapshot-on; `enable-event` filters a rule");
  }
  RINGTAIL_LET(status, create_with_snapshot_triggers(call, settings, snapshot_on));
  const SessionSettings& made = status.config.settings;
  call.console.say(fmt::format("Session {} created.", made.name));
  if (!location_of(made).empty()) {
    call.console.say(fmt::format("{} will be {} to {}",
                                 made.mode == SessionMode::snapshot ? "Snapshots" : "The trace",
                                 made.output.empty() ? "sent" : "written", location_of(made)));
  }
  call.console.warn(status.warnings);
  if (const auto kept = remember(Remembered::current_session, made.name); !kept) {
    call.console.warn("it is not the current session: " + kept.error().message);
  }
  call.console.document()["session"] = json_of(status);
  return {};
}

Result<> run_start(Invocation& call) {
  RINGTAIL_LET(session, call.session_or_current(call.flags.operand()));
  RINGTAIL_TRY(call.tell(request::Start{session}));
  call.confirm(session, fmt::format("Session {} started.", session));
  return {};
}

Result<> run_stop(Invocation& call) {
  RINGTAIL_LET(session, call.session_or_current(call.flags.operand()));
  RINGTAIL_LET(status, call.ask(request::Stop{session}));
  report_ending(call, status, "stopped");
  call.console.document()["session"] = json_of(status);
  return {};
}

Result<> destroy_one(Invocation& call, const std::string& session) {
  RINGTAIL_LET(status, call.ask(request::DestroySession{session}));
  if (recall(Remembered::current_session) == session) {
    forget(Remembered::current_session);
  }
  const SessionSettings& settings = status.config.settings;
  if (settings.mode == SessionMode::snapshot) {
    // Its counts now call every event overwritten, even those that a snapshot holds.
    call.console.say(fmt::format("Session {} destroyed; only its snapshots remain.", session));
    call.console.warn(shortcomings(status));
  } else {
    report_ending(call, status, "destroyed");
  }
  // After a restart the counts may leave out what an earlier daemon wrote.
  const bool has_trace =
      total_counts(status).bytes != 0 ||
      (!status.warnings.empty() && !list_directory(settings.output).value_or(Words{}).empty());
  if (settings.mode == SessionMode::regular && has_trace && !settings.output.empty()) {
    call.console.say("The trace is in " + settings.output);
    std::ignore = remember(Remembered::last_trace, settings.output);
  }
  call.console.document()["sessions"].push_back(json_of(status));
  return {};
}

Result<> clear_one(Invocation& call, const std::string& session) {
  RINGTAIL_TRY(call.tell(request::Clear{session}));
  call.console.say(fmt::format("Session {} cleared.", session));
  call.console.document()["sessions"].push_back({{"name", session}});
  return {};
}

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

Result<> run_regenerate(Invocation& call) {
  if (!call.flags.operand()) {
    return fail(ErrorCode::usage, "say what to regenerate: metadata or statedump");
  }
  RINGTAIL_LET(what, parse_choice(*call.flags.operand(), {"metadata", "statedump"}));
  RINGTAIL_LET(session, call.session());
  RINGTAIL_TRY(what == 0 ? call.tell(request::RegenerateMetadata{session})
                         : call.tell(request::RegenerateStateDump{session}));
  call.confirm(session, fmt::format("Session {}: {} regenerated.", session, *call.flags.operand()));
  return {};
}

}  // namespace

Command create_command() {
  return {
      .name = "create",
      .summary = "Make a session, and make it the current one",
      .operands = "[SESSION]",
      .most_operands = 1,
      .options =
          session_setting_options() + snapshot_on_options() +
          Options{
              {"-f,--filter", "EXPR", "With --snapshot-on: only events for which this holds"},
              {"--no-output", "", "Write no trace"},
              {"-U,--set-url", "URL", "net://HOST[:PORT][/PATH] of a relay, or file://DIR"},
              {"--live", "DELAY", "Let viewers follow at the relay, this far behind (default: 1s)",
               Occurs::with_optional_value},
              {"--consumer", "SOCKET", "Send the trace to the program that listens there"}} +
          destination_options(),
      .details = "Starts a daemon if none is running. Then come enable-event and start.",
      .examples = {"create nightly --output /var/tmp/nightly", "create recorder --snapshot",
                   "create robot --live --set-url net://base"},
      .run = run_create};
}

Command start_command() {
  return {.name = "start",
          .summary = "Start recording",
          .operands = "[SESSION]",
          .most_operands = 1,
          .examples = {"start nightly"},
          .run = run_start};
}

Command stop_command() {
  return {.name = "stop",
          .summary = "Stop recording, and report what was recorded and lost",
          .operands = "[SESSION]",
          .most_operands = 1,
          .options = {no_wait_option()},
          .examples = {"stop nightly"},
          .run = run_stop};
}

Command destroy_command() {
  return {.name = "destroy",
          .summary = "Finish a session's trace and remove the session",
          .operands = "[SESSION]",
          .most_operands = 1,
          .options = {{"-a,--all", "", "Every session"}, no_wait_option()},
          .details = "The trace stays on disk.",
          .examples = {"destroy nightly"},
          .run = [](Invocation& call) { return for_chosen_sessions(call, destroy_one); }};
}

Command set_session_command() {
  return {.name = "set-session",
          .summary = "Choose the session that commands act on when they name none",
          .operands = "SESSION",
          .most_operands = 1,
          .examples = {"set-session nightly"},
          .run = run_set_session};
}

Command clear_command() {
  return {.name = "clear",
          .summary = "Delete what a session has recorded so far",
          .operands = "[SESSION]",
          .most_operands = 1,
          .options = {{"-a,--all", "", "Every session"}},
          .details = "A running session goes on recording, and its counts begin again at zero.",
          .examples = {"clear nightly"},
          .run = [](Invocation& call) { return for_chosen_sessions(call, clear_one); }};
}

Command regenerate_command() {
  return {.name = "regenerate",
          .summary = "Write a session's metadata or state dump again",
          .operands = "metadata|statedump",
          .most_operands = 1,
          .options = session_option(),
          .details = "New metadata has the wall clock's present offset, as after a step by NTP.",
          .examples = {"regenerate metadata"},
          .run = run_regenerate};
}

}  // namespace ringtail::cli
