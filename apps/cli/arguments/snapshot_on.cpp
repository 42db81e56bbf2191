#include "apps/cli/arguments/snapshot_on.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/analysis/text/time_text.hpp"
#include "apps/cli/replies/status_text.hpp"
#include "apps/cli/replies/trigger_output.hpp"
#include "apps/flags/quantities.hpp"
#include "protocol/ctf/spans.hpp"
#include "protocol/session/limits.hpp"

namespace ringtail::cli {
namespace {

std::string snapshot_trigger_name(const std::string& session, std::size_t index) {
  const std::string ending = "-snapshot-" + std::to_string(index + 1);
  return session.substr(0, kMaxSessionNameLength - ending.size()) + ending;
}

/// Snapshots of one session are numbered at the ends of their names.
std::uint64_t number_of_snapshot(const std::string& path) {
  return std::strtoull(path.c_str() + (path.rfind('-') + 1), nullptr, 10);
}

std::vector<Rule> rules_to_record(const Rule& cause, const SnapshotOn& on) {
  const Rule rule = unfiltered(cause);
  if (on.longer_than_ns) {
    return {rule_for_edges(rule, kBeginSuffix), rule_for_edges(rule, kEndSuffix)};
  }
  return {rule};
}

std::string what_happened(const TriggerStatus& trigger) {
  const TriggerCondition& condition = trigger.config.condition;
  const std::string what =
      condition.longer_than_ns
          ? "took more than " + analysis::duration_text(*condition.longer_than_ns)
          : "happened";
  return fmt::format("{} {} {}", quote(condition.rule.pattern), what,
                     counted(trigger.fired, "time"));
}

Words filter_faults_of(const TriggerStatus& trigger) {
  Words lines;
  for (const std::string& warning : trigger.warnings) {
    if (warning.find("the filter does not fit") != std::string::npos) {
      lines.push_back("--snapshot-on " + quote(trigger.config.condition.rule.pattern) + ": " +
                      warning);
    }
  }
  return lines;
}

}  // namespace

FlagTable snapshot_on_flags() {
  return {{"--snapshot-on", "PATTERN,...", "Be a flight recorder, and write it out at these events",
           Occurs::repeatedly},
          {"--snapshot-on-kernel", "PATTERN,...",
           "The same at kernel events, such as syscall_entry_kill", Occurs::repeatedly},
          {"--longer-than", "TIME",
           "--snapshot-on names spans, and is for those that take more than this"},
          {"--last", "TIME", "Begin a snapshot this long before its cause (default: keep all)"},
          {"--cooldown", "TIME",
           "Take no snapshot for this long after one (default: the time of --longer-than)"},
          {"--snapshot-limit", "N",
           "The most snapshots for each pattern (default: 10; 0 for no limit)"}};
}

Result<SnapshotOn> read_snapshot_on(const Flags& flags, SessionSettings& settings) {
  constexpr std::uint64_t kDefaultLimit = 10;
  SnapshotOn on{.action = {.kind = ActionKind::snapshot, .limit = kDefaultLimit}};
  const char* given = flags.has("--snapshot-on") ? "--snapshot-on" : "--snapshot-on-kernel";
  if (!flags.has(given)) {
    for (const std::string flag : {"--snapshot-limit", "--longer-than", "--cooldown", "--last"}) {
      if (flags.has(flag)) {
        return fail(ErrorCode::usage, flag + " needs --snapshot-on");
      }
    }
    return on;
  }
  RINGTAIL_TRY(flags.at_most_one_of({"--snapshot-on-kernel", "--longer-than"}));
  RINGTAIL_TRY(flags.read("--longer-than", on.longer_than_ns, parse_time_with_unit));
  RINGTAIL_TRY(flags.read("--cooldown", on.action.cooldown_ns, parse_time_with_unit));
  RINGTAIL_TRY(flags.read("--last", on.action.last_ns, parse_time_with_unit));
  RINGTAIL_TRY(flags.at_most_one_of({given, "--no-output", "--live"}));
  RINGTAIL_TRY(flags.read("--snapshot-limit", on.action.limit, parse_count));
  RINGTAIL_TRY(flags.read("--max-size", on.action.output.max_size, parse_size));
  const std::string filter = flags.value("--filter").value_or("");
  if (flags.has("--filter") && filter.empty()) {
    return fail(ErrorCode::invalid_filter, "the filter is empty");
  }
  for (const auto& [flag, domain] :
       {std::pair{"--snapshot-on", Domain::user}, {"--snapshot-on-kernel", Domain::kernel}}) {
    for (const std::string& pattern : flags.list(flag)) {
      const bool is_call = domain == Domain::kernel && pattern.starts_with("syscall_");
      const std::pair cause{domain,
                            Rule{.pattern = pattern,
                                 .filter = filter,
                                 .kind = is_call ? EventKind::syscall : EventKind::tracepoint}};
      RINGTAIL_TRY(validate(cause.second));
      if (std::ranges::count(on.rules, cause) == 0) {
        on.rules.push_back(cause);
      }
    }
  }
  settings.mode = SessionMode::snapshot;
  return on;
}

Result<> add_snapshot_triggers(Invocation& call, const std::string& session, const SnapshotOn& on) {
  TriggerAction action = on.action;
  action.session = session;
  for (std::size_t index = 0; index < on.rules.size(); ++index) {
    const auto& [domain, rule] = on.rules[index];
    for (const Rule& recorded : rules_to_record(rule, on)) {
      if (const auto enabled =
              call.ask(request::EnableRules{session, domain, kDefaultChannel, {recorded}});
          !enabled && enabled.error().code != ErrorCode::rule_exists) {
        return fail(enabled.error());
      }
    }
    RINGTAIL_TRY(call.ask(request::AddTrigger{{.name = snapshot_trigger_name(session, index),
                                               .condition = {.session = session,
                                                             .domain = domain,
                                                             .rule = rule,
                                                             .longer_than_ns = on.longer_than_ns},
                                               .actions = {action}}}));
  }
  return {};
}

Result<SessionStatus> create_with_snapshot_triggers(Invocation& call,
                                                    const SessionSettings& settings,
                                                    const SnapshotOn& on) {
  Result<SessionStatus> created = call.ask(request::CreateSession{settings});
  if (!created || on.rules.empty()) {
    return created;
  }
  const std::string& session = created->config.settings.name;
  if (const Result<> added = add_snapshot_triggers(call, session, on); !added) {
    std::ignore = call.ask(request::DestroySession{session});
    return fail(added.error());
  }
  return call.ask(request::GetStatus{session});
}

Result<std::vector<TriggerStatus>> remove_snapshot_triggers(Invocation& call,
                                                            const std::string& session,
                                                            const SnapshotOn& on) {
  std::vector<TriggerStatus> triggers;
  for (std::size_t index = 0; index < on.rules.size(); ++index) {
    RINGTAIL_LET(last, call.ask(request::RemoveTrigger{snapshot_trigger_name(session, index)}));
    triggers.push_back(std::move(last));
  }
  return triggers;
}

std::string last_snapshot(const std::vector<TriggerStatus>& triggers) {
  std::string newest;
  for (const TriggerStatus& trigger : triggers) {
    const std::string& path = trigger.actions.at(0).last_path;
    if (!path.empty() && number_of_snapshot(path) >= number_of_snapshot(newest)) {
      newest = path;
    }
  }
  return newest;
}

Json summarize_snapshots(Console& console, const std::vector<TriggerStatus>& triggers) {
  Json all = Json::array();
  for (const TriggerStatus& trigger : triggers) {
    const ActionStatus& action = trigger.actions.at(0);
    console.remark(fmt::format(
        "{}; {}.", what_happened(trigger),
        action.done == 0 ? "no snapshot was taken" : counted(action.done, "snapshot") + " taken"));
    console.warn(failures_of(trigger));
    const bool is_of_spans = trigger.config.condition.longer_than_ns.has_value();
    const Words unfit = is_of_spans ? trigger.warnings : filter_faults_of(trigger);
    console.warn(unfit);
    if (trigger.matched.empty() && unfit.empty() &&
        trigger.config.condition.domain == Domain::user) {
      console.warn("--snapshot-on " + quote(trigger.config.condition.rule.pattern) +
                   " matched no event of a program; a span needs --longer-than, and see also "
                   "--snapshot-on-kernel and add-trigger --type");
    }
    if (action.over_limit != 0) {
      console.warn(counted(action.over_limit, is_of_spans ? "span" : "event") +
                   " came after the --snapshot-limit");
    }
    all.push_back(json_of(trigger));
  }
  return all;
}

}  // namespace ringtail::cli
