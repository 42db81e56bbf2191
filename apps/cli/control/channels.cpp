// What a session records: channels, rules and contexts.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands.hpp"
#include "apps/cli/invocation.hpp"
#include "apps/cli/kernel_flags.hpp"
#include "apps/cli/setting_flags.hpp"
#include "apps/cli/setting_names.hpp"
#include "apps/cli/status_json.hpp"
#include "apps/cli/status_text.hpp"
#include "protocol/session/kernel_rules.hpp"

namespace ringtail::cli {
namespace {

Options channel_option(const std::string& when_absent) {
  return {{"-c,--channel", "CHANNEL", "The channel (default: " + when_absent + ")"}};
}

Result<Words> named_channels(const Flags& flags) {
  if (!flags.operand()) {
    return fail(ErrorCode::usage, "name a channel");
  }
  return split_list(*flags.operand());
}

/// Empty for all events.
Result<Words> named_patterns(const Flags& flags, const std::string& all_flag) {
  if (flags.has(all_flag) == flags.operand().has_value()) {
    return fail(ErrorCode::usage, "give either event names or " + all_flag);
  }
  return flags.has(all_flag) ? Words{} : split_list(*flags.operand());
}

std::string in_channel(const std::string& channel) {
  return channel.empty() ? "" : " in channel " + channel;
}

void confirm_channels(Invocation& call, const std::string& session, const Words& channels,
                      const std::string& verb) {
  for (const std::string& channel : channels) {
    call.confirm(session, fmt::format("Session {}: channel {} {}.", session, channel, verb));
  }
  call.console.document()["channels"] = channels;
}

Result<> run_enable_channel(Invocation& call) {
  RINGTAIL_LET(channels, named_channels(call.flags));
  RINGTAIL_LET(settings, read_channel_settings(call.flags, "--output"));
  RINGTAIL_LET(domain, read_domain(call.flags));
  RINGTAIL_LET(session, call.session());
  RINGTAIL_TRY(call.tell(request::EnableChannels{session, domain, channels, settings}));
  confirm_channels(call, session, channels, "enabled");
  return {};
}

Result<> run_disable_channel(Invocation& call) {
  RINGTAIL_LET(channels, named_channels(call.flags));
  RINGTAIL_LET(domain, read_domain(call.flags));
  RINGTAIL_LET(session, call.session());
  RINGTAIL_TRY(call.tell(request::DisableChannels{session, domain, channels}));
  confirm_channels(call, session, channels, "disabled");
  return {};
}

/// Gives `rules` the kind and location that the flags name.
Result<> read_kinds(const Flags& flags, Domain domain, std::vector<Rule>& rules) {
  RINGTAIL_LET(kind, read_event_kind(flags));
  if (!kind) {
    if (domain == Domain::kernel && flags.has("--all")) {
      rules.emplace_back(Rule(rules.front())).kind = EventKind::syscall;
    }
    return {};
  }
  const bool is_probe = *kind > EventKind::syscall;
  if (is_probe && (rules.size() != 1 || flags.has("--all"))) {
    return fail(ErrorCode::usage, "give one name for the event of --" + name_of(*kind));
  }
  RINGTAIL_LET(location,
               resolve_location(*kind, is_probe ? *flags.value("--" + name_of(*kind)) : ""));
  for (Rule& rule : rules) {
    rule.kind = *kind;
    rule.location = location;
  }
  return {};
}

Result<> run_enable_event(Invocation& call) {
  RINGTAIL_LET(patterns, named_patterns(call.flags, "--all"));
  RINGTAIL_LET(domain, read_domain(call.flags));
  RINGTAIL_LET(rules, read_rules(call.flags, patterns.empty() ? Words{"*"} : patterns, domain));
  RINGTAIL_TRY(read_kinds(call.flags, domain, rules));
  RINGTAIL_LET(session, call.session());
  const std::string channel = call.flags.value("--channel").value_or("");
  RINGTAIL_TRY(call.tell(request::EnableRules{session, domain, channel, rules}));
  for (const Rule& rule : rules) {
    call.confirm(session, fmt::format("Session {}: rule {} enabled{}.", session,
                                      describe_rule(rule, domain), in_channel(channel)));
    call.console.document()["rules"].push_back(json_of(rule, domain));
  }
  return {};
}

Result<> run_disable_event(Invocation& call) {
  RINGTAIL_LET(patterns, named_patterns(call.flags, "--all-events"));
  RINGTAIL_LET(domain, read_domain(call.flags));
  RINGTAIL_LET(session, call.session());
  const std::string channel = call.flags.value("--channel").value_or("");
  RINGTAIL_LET(kind, read_event_kind(call.flags));
  RINGTAIL_TRY(call.tell(request::DisableRules{session, domain, channel, patterns, kind}));
  call.confirm(session, fmt::format("Session {}: {}{} disabled{}.", session,
                                    patterns.empty() ? "all rules" : "the rules for ",
                                    fmt::join(patterns, ", "), in_channel(channel)));
  call.console.document()["patterns"] = patterns;
  return {};
}

Result<> run_add_context(Invocation& call) {
  RINGTAIL_TRY(call.flags.at_most_one_of({"--list", "--type"}));
  RINGTAIL_LET(domain, read_domain(call.flags));
  if (call.flags.has("--list")) {
    const Words names = context_names_in(domain);
    for (const std::string& name : names) {
      call.console.say(name);
    }
    call.console.document()["contexts"] = names;
    return {};
  }
  const Words contexts = call.flags.list("--type");
  if (contexts.empty()) {
    return fail(ErrorCode::usage, "name a context with --type; --list shows them");
  }
  RINGTAIL_LET(session, call.session());
  const std::string channel = call.flags.value("--channel").value_or("");
  const std::string events = call.flags.value("--event").value_or("*");
  RINGTAIL_TRY(call.tell(request::AddContexts{session, domain, channel, contexts, events}));
  call.confirm(session,
               fmt::format("Session {}: {} added to {}{}.", session, fmt::join(contexts, ", "),
                           events == "*" ? "all events" : events, in_channel(channel)));
  call.console.document()["contexts"] = contexts;
  return {};
}

}  // namespace

Command enable_channel_command() {
  return {.name = "enable-channel",
          .summary = "Make a channel (a set of rings and its rules), or enable one again",
          .operands = "CHANNEL[,CHANNEL]...",
          .most_operands = 1,
          .options = session_option() + domain_options() + channel_setting_options("--output"),
          .details =
              "Settings are fixed when a channel is made. Sizes and counts round up to a\n"
              "power of two. A TIME is in microseconds, or has a unit: us, ms, s, m or h.",
          .examples = {"enable-channel bulk --subbuf-size 4M --num-subbuf 8"},
          .run = run_enable_channel};
}

Command disable_channel_command() {
  return {.name = "disable-channel",
          .summary = "Stop recording to a channel, and keep its rules",
          .operands = "CHANNEL[,CHANNEL]...",
          .most_operands = 1,
          .options = session_option() + domain_options(),
          .examples = {"disable-channel bulk"},
          .run = run_disable_channel};
}

Command enable_event_command() {
  return {.name = "enable-event",
          .summary = "Add a rule that selects events, or enable one again",
          .operands = "PATTERN[,PATTERN]...",
          .most_operands = 1,
          .options = Options{{"-a,--all", "", "Every event, the same as the pattern '*'"}} +
                     rule_options() + session_option() + channel_option(kDefaultChannel) +
                     domain_options() + event_kind_options(true),
          .details =
              "In a pattern, * matches any text. Rules apply at once to running programs.\n"
              "`status` shows what each rule matched, or why it matched nothing. In a logging\n"
              "domain, patterns match the names of loggers and levels are that library's own.\n"
              "With -k, --all is every tracepoint and system call, and a probe's event is called\n"
              "by the name given.",
          .examples = {"enable-event 'shop:*' --exclude shop:poll",
                       "enable-event shop:order --filter 'price > 100 && item == \"tea*\"'",
                       "enable-event -k --syscall openat,close",
                       "enable-event -k --userspace-probe ./app:parse parse_called"},
          .run = run_enable_event};
}

Command disable_event_command() {
  return {.name = "disable-event",
          .summary = "Disable the rules that have a pattern",
          .operands = "PATTERN[,PATTERN]...",
          .most_operands = 1,
          .options = Options{{"-a,--all-events", "", "Every rule of the channel"}} +
                     session_option() + channel_option(kDefaultChannel) + domain_options() +
                     event_kind_options(false),
          .details = "Give the pattern as it was given to enable-event.",
          .examples = {"disable-event 'shop:*'"},
          .run = run_disable_event};
}

Command add_context_command() {
  return {.name = "add-context",
          .summary = "Record facts about the thread with each event",
          .options = Options{{"-t,--type", "CONTEXT", "The context to add", Occurs::repeatedly},
                             {"-e,--event", "PATTERN", "Add it to these events only"},
                             {"--list", "", "List the domain's contexts"}} +
                     session_option() + channel_option("every channel") + domain_options(),
          .details =
              "Besides those listed there are perf:thread:raw:rHEX:NAME, perf:cpu:raw:rHEX:NAME\n"
              "for the kernel, and $app.PROVIDER:NAME for a value that the program supplies.",
          .examples = {"add-context -t vtid -t procname",
                       "add-context -t perf:thread:page-faults --event shop:order"},
          .run = run_add_context};
}

}  // namespace ringtail::cli
