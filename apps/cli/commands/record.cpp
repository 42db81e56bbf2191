#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "apps/cli/arguments/setting_flags.hpp"
#include "apps/cli/arguments/snapshot_on.hpp"
#include "apps/cli/commands/commands.hpp"
#include "apps/cli/record/attachment.hpp"
#include "apps/cli/record/call_stacks.hpp"
#include "apps/cli/record/kernel_recording.hpp"
#include "apps/cli/record/log_rules.hpp"
#include "apps/cli/record/preloads.hpp"
#include "apps/cli/record/python_path.hpp"
#include "apps/cli/record/recording_daemon.hpp"
#include "apps/cli/record/summary.hpp"
#include "apps/cli/record/supervision.hpp"
#include "apps/cli/record/user_channel.hpp"
#include "apps/cli/replies/status_text.hpp"
#include "apps/flags/quantities.hpp"
#include "apps/lib/client/launch.hpp"
#include "apps/lib/client/remembered.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::cli {
namespace {

constexpr const char* kOutputMethodFlag = "--output-method";

/// All that the flags ask for, read before anything is changed.
struct RecordPlan {
  std::optional<Attachment> attachment;
  SessionSettings session;
  std::optional<ChannelSettings> channel;
  /// The command's, if there is no attachment.
  std::string file;
  std::vector<Rule> rules;
  /// Those of `rules` that the user wrote, which are for log records too.
  std::vector<Rule> written_rules;
  Words contexts;
  Words stack_patterns;
  std::uint64_t max_snapshot_size = 0;
  /// "NAME=value", for the command only.
  Words environment;
  std::vector<Rule> kernel_rules;
  SnapshotOn snapshot_on;
  bool ends_with_snapshot = false;
};

/// Such as "app-4242": it names the default directory too.
std::string session_name_for(const std::string& command) {
  std::string name = command.substr(command.rfind('/') + 1, 64);
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '-'; });
  name.erase(0, name.find_first_not_of('-'));
  return (name.empty() ? "record" : name) + "-" + std::to_string(::getpid());
}

Result<RecordPlan> read_plan(Flags flags) {
  RINGTAIL_LET(attachment, read_attachment(flags));
  RINGTAIL_LET(session, read_session_settings(flags));
  RINGTAIL_LET(channel, read_channel_settings(flags, kOutputMethodFlag));
  RINGTAIL_LET(snapshot_on, read_snapshot_on(flags, session));
  if (!snapshot_on.rules.empty()) {
    // It chooses the moments, and so must not hide what led up to them.
    flags.given.erase("--filter");
  }
  RINGTAIL_LET(rules, read_rules(flags, flags.has("--event") ? flags.list("--event") : Words{"*"}));
  RINGTAIL_LET(preloads, preload_environment(flags));
  RecordPlan plan{attachment, session, channel};
  plan.written_rules = rules;
  std::ranges::move(preload_rules(flags, plan.written_rules), std::back_inserter(rules));
  if (flags.has("--event") && std::ranges::any_of(plan.written_rules, may_select_requests)) {
    // Whichever requests are chosen, their pieces are wanted too.
    rules.push_back({.pattern = work_for_pattern(), .exclusions = rules.front().exclusions});
  }
  plan.session.name =
      session_name_for(attachment ? attachment->process.name : flags.operands.front());
  plan.session.ends_with_creator = true;
  plan.environment = preloads;
  if (const auto python_path = python_path_change()) {
    plan.environment.push_back(*python_path);
  }
  RINGTAIL_LET(kernel_rules, read_kernel_rules(flags));
  plan.kernel_rules = kernel_rules;
  for (const Rule& rule : rules) {
    RINGTAIL_TRY(validate(rule));
    if (std::ranges::find(plan.rules, rule) == plan.rules.end()) {
      plan.rules.push_back(rule);
    }
  }
  if (!flags.has("--no-context")) {
    plan.contexts = {"vpid", "vtid", "procname"};
  }
  for (const std::string& context : flags.list("--context")) {
    if (std::ranges::find(plan.contexts, context) == plan.contexts.end()) {
      plan.contexts.push_back(context);
    }
  }
  RINGTAIL_LET(stack_patterns, read_stack_patterns(flags));
  plan.stack_patterns = stack_patterns;
  plan.snapshot_on = snapshot_on;
  for (const auto& [domain, rule] : snapshot_on.rules) {
    if (domain == Domain::kernel && std::ranges::count(plan.kernel_rules, unfiltered(rule)) == 0) {
      plan.kernel_rules.push_back(unfiltered(rule));
    }
  }
  plan.ends_with_snapshot = flags.has("--snapshot");
  if (flags.has("--max-size") && plan.session.mode != SessionMode::snapshot) {
    return fail(ErrorCode::usage, "--max-size needs --snapshot or --snapshot-on");
  }
  RINGTAIL_TRY(flags.read("--max-size", plan.max_snapshot_size, parse_size));
  // The user is waiting for this trace, so its first events matter more than a prompt start.
  if (std::getenv("RINGTAIL_REGISTER_TIMEOUT") == nullptr) {
    plan.environment.emplace_back("RINGTAIL_REGISTER_TIMEOUT=10000");
  }
  if (channel && channel->blocking_timeout_us != 0) {
    plan.environment.emplace_back("RINGTAIL_ALLOW_BLOCKING=1");
  }
  return plan;
}

Result<> configure_and_start(Invocation& call, const RecordPlan& plan) {
  const std::string& session = plan.session.name;
  const pid_t ancestor = plan.attachment ? plan.attachment->process.pid : ::getpid();
  const Tracker family{TrackerKind::descendants, false, {std::to_string(ancestor)}};
  RINGTAIL_TRY(call.tell(request::Track{.session = session, .changes = {family}}));
  RINGTAIL_TRY(
      call.tell(request::EnableChannels{.session = session,
                                        .channels = {kDefaultChannel},
                                        .settings = user_channel_of(plan.session, plan.channel)}));
  RINGTAIL_TRY(add_log_channels(call, session, plan.channel, plan.written_rules));
  const bool has_kernel = !plan.kernel_rules.empty() || call.flags.has("--why");
  const Words contexts = has_kernel ? contexts_for(Domain::user, plan.contexts) : plan.contexts;
  if (!contexts.empty()) {
    RINGTAIL_TRY(call.tell(request::AddContexts{.session = session, .contexts = contexts}));
  }
  for (const std::string& pattern : plan.stack_patterns) {
    RINGTAIL_TRY(call.tell(
        request::AddContexts{session, Domain::user, kDefaultChannel, {kStackContext}, pattern}));
  }
  if (has_kernel) {
    RINGTAIL_TRY(add_kernel_channel(call, session, ancestor, plan.channel,
                                    contexts_for(Domain::kernel, plan.contexts),
                                    plan.kernel_rules));
  }
  // No program has run yet, so what these warn of is premature; the summary has the last word.
  RINGTAIL_TRY(call.ask(
      request::EnableRules{.session = session, .channel = kDefaultChannel, .rules = plan.rules}));
  RINGTAIL_TRY(add_snapshot_triggers(call, session, plan.snapshot_on));
  RINGTAIL_TRY(call.ask(request::Start{session}));
  return {};
}

/// The directories on the way to `path` that do not exist yet, deepest first.
Words missing_directories(std::filesystem::path path) {
  Words missing;
  std::error_code ignored;
  for (; path.has_relative_path() && !std::filesystem::exists(path, ignored);
       path = path.parent_path()) {
    missing.push_back(path);
  }
  return missing;
}

Result<Recording> finish_recording(Invocation& call, const RecordPlan& plan) {
  const std::string& session = plan.session.name;
  RINGTAIL_TRY(rejoin_session(call, session));
  RINGTAIL_LET(triggers, remove_snapshot_triggers(call, session, plan.snapshot_on));
  std::optional<SnapshotTaken> snapshot;
  if (plan.ends_with_snapshot) {
    RINGTAIL_LET(stopped, call.ask(request::Stop{session}));
    if (total_counts(stopped).buffered != 0) {
      RINGTAIL_LET(
          taken, call.ask(request::RecordSnapshot{session, {.max_size = plan.max_snapshot_size}}));
      call.console.warn(taken.warnings);
      snapshot = std::move(taken);
    }
  }
  RINGTAIL_LET(status, call.ask(request::DestroySession{session}));
  Recording recording{.status = status,
                      .counts = snapshot ? snapshot->counts : total_counts(status),
                      .triggers = triggers};
  const std::string& output = status.config.settings.output;
  if (snapshot && !snapshot->paths.empty()) {
    recording.trace = snapshot->paths.front();
  } else if (!triggers.empty()) {
    recording.trace = last_snapshot(triggers);
  } else if (!list_directory(output).value_or(Words{}).empty()) {
    recording.trace = output;
  }
  return recording;
}

/// As a shell has it.
int status_of_unrunnable(const Error& error) {
  return error.code == ErrorCode::not_found ? 127 : 126;
}

/// Fails only if the command did not start.
Result<CommandEnd> run_command(Invocation& call, const Home& home, const RecordPlan& plan) {
  // Before the session, which would record the loader that this may ask.
  LttngBinaries lttng(call.flags, plan.file);
  RINGTAIL_TRY(configure_and_start(call, plan));
  const Words& arguments = call.flags.operands;
  TracedCommand command;
  RINGTAIL_TRY(command.prepare(arguments));
  Door door(home, ::getpid());
  RINGTAIL_TRY(door.open(plan.channel && plan.channel->blocking_timeout_us != 0));
  if (auto started =
          command.start(plan.file, arguments, lttng.added_to(plan.environment), door.inheritance());
      !started) {
    call.exit_status = status_of_unrunnable(started.error());
    return fail(started.error());
  }
  return supervise(call, plan.session.name, command, door, lttng);
}

Result<CommandEnd> attach(Invocation& call, const Home& home, const RecordPlan& plan,
                          const Attachment& attachment, DistantFiles& files) {
  const UniqueFd signals = catch_end_signals();
  RINGTAIL_TRY(configure_and_start(call, plan));
  const bool has_stacks = call.flags.has("--why") || call.flags.has("--sample") ||
                          !plan.stack_patterns.empty() ||
                          std::ranges::count(plan.contexts, kStackContext) != 0;
  stay_attached(call, home, plan.session.name, attachment, signals.get(),
                has_stacks ? &files : nullptr);
  return CommandEnd{};
}

Result<> record_with_daemon(Invocation& call, const Home& home, const RecordPlan& plan) {
  Words new_directories = missing_directories(plan.session.output);
  RINGTAIL_LET(created, call.ask(request::CreateSession{plan.session}));
  const std::string& output = created.config.settings.output;
  if (plan.session.output.empty()) {
    new_directories = {output};
  }
  DistantFiles files;
  const Result<CommandEnd> end = plan.attachment ? attach(call, home, plan, *plan.attachment, files)
                                                 : run_command(call, home, plan);
  if (!end) {
    std::ignore = call.ask(request::DestroySession{plan.session.name});
    for (const std::string& directory : new_directories) {
      ::rmdir(directory.c_str());
    }
    return fail(end.error());
  }
  call.exit_status = end->status;
  auto recording = finish_recording(call, plan);
  if (!recording) {
    const Error& error = recording.error();
    return fail(error.code, (error.code == ErrorCode::session_not_found
                                 ? "the session was ended before the command"
                                 : error.message) +
                                "; what was recorded is in " + quote(output));
  }
  recording->end = *end;
  recording->was_attached = plan.attachment.has_value();
  recording->expects_programs =
      (plan.kernel_rules.empty() && !call.flags.has("--why")) || call.flags.has("--event");
  if (recording->trace.empty() && plan.session.output.empty()) {
    ::rmdir(output.c_str());
  }
  // Also without a trace, so that `view` never shows an earlier recording as this one.
  std::ignore = remember(Remembered::last_trace, recording->trace);
  // A trigger's snapshots hold too little to judge by.
  if (plan.snapshot_on.rules.empty()) {
    call.console.warn(idle_preloads(call.flags, recording->trace));
  }
  if (!recording->trace.empty()) {
    store_names_if_quick(call.console, output, files.places());
  }
  summarize(call.console, *recording);
  return {};
}

Result<> run_record(Invocation& call) {
  RINGTAIL_LET(plan, read_plan(call.flags));
  if (!plan.attachment) {
    const auto file = find_command_file(call.flags.operands.front());
    if (!file) {
      call.exit_status = status_of_unrunnable(file.error());
      return fail(file.error());
    }
    plan.file = *file;
  }
  RINGTAIL_LET(daemon, choose_recording_daemon(call.client_options(), plan.session));
  if (!daemon.own) {
    return record_with_daemon(call, daemon.home, plan);
  }
  ClientOptions options = call.client_options();
  options.home = daemon.own->path();
  Invocation apart(call.program, call.flags, call.console, options);
  Result<> outcome = record_with_daemon(apart, daemon.home, plan);
  call.exit_status = apart.exit_status;
  return outcome;
}

}  // namespace

Command record_command() {
  return {
      {.name = "record",
       .summary = "Trace a command or a running process, with all that it starts",
       .operands = "[--] [COMMAND [ARGUMENT]...]",
       .most_operands = kTakesCommandLine,
       .flags =
           FlagTable{{"-e,--event", "PATTERN,...",
                      "The events to record, in which * matches any text (default: all). A pattern "
                      "also matches the names of loggers",
                      Occurs::repeatedly}} +
           attachment_flags() + rule_flags() + kernel_recording_flags() + preload_flags() +
           call_stack_flags() + lttng_binary_flags() +
           FlagTable{{"-t,--context", "CONTEXT,...",
                      "Add these contexts, up to 32; see `add-context --list`", Occurs::repeatedly},
                     {"--no-context", "", "Leave out vpid, vtid and procname"},
                     {"--wait-descendants", "",
                      "End only when all that the command started has ended (default: when the "
                      "command has)"}} +
           session_setting_flags() + snapshot_on_flags() +
           FlagTable{
               {"--max-size", "SIZE",
                "Keep only the latest events that fit in this in a snapshot (default: no limit)"}} +
           channel_setting_flags(kOutputMethodFlag),
       .details = "Needs no running daemon. Exits with the command's status, or 128 plus its "
                  "signal, or 127 or 126 if it cannot be run; with --pid, with 0. "
                  "The trace is finished also on Ctrl-C and when the command crashes. With "
                  "--snapshot, only the last moments are written, when the command ends.\n\n"
                  "Without --event, --filter and --exclude also apply to the kernel's events. "
                  "With --snapshot-on, --filter chooses the events that cause a snapshot, and "
                  "hides none.\n\n"
                  "With no flag of a channel, no snapshots and no --shm-path, a ring has 64 "
                  "sub-buffers. A TIME is in microseconds, or has a unit: us, ms, s, m or h.",
       .examples = {"record -- ./app", "record --why -- ./app",
                    "record --why -p 4242 --duration 10s",
                    "record -e 'shop:*' --filter 'price > 100' -o trace -- ./app",
                    "record --snapshot-on shop:failure -- ./app",
                    "record --snapshot-on web:request --longer-than 50ms --last 2s -- ./app",
                    "record --kernel 'sched_*' --syscall '*' -- ./app"}},
      run_record};
}

}  // namespace ringtail::cli
