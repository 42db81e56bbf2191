#include "protocol/session/trigger_checks.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "protocol/rules/nearest.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/session/edits.hpp"
#include "protocol/session/kernel_rules.hpp"
#include "protocol/session/limits.hpp"

namespace ringtail {
namespace {

Failure refuse_trigger(std::string reason) {
  return fail(ErrorCode::invalid_argument, std::move(reason));
}

/// Root names another user's session as UID/NAME.
Result<> check_session_reference(std::string_view untrusted, std::string_view user) {
  if (untrusted.empty()) {
    return refuse_trigger(std::string(user) + " needs a session");
  }
  return check_file_name(untrusted.substr(untrusted.substr(0, 11).find('/') + 1), "session name",
                         kMaxSessionNameLength);
}

Result<> check_level(const TriggerCondition& condition) {
  const std::string name(name_of(condition.kind));
  const bool of_buffer = condition.kind == ConditionKind::buffer_usage_high ||
                         condition.kind == ConditionKind::buffer_usage_low;
  const bool has_level = of_buffer || condition.kind == ConditionKind::consumed_size;
  if (!of_buffer && (condition.millionths || !condition.channel.empty())) {
    return refuse_trigger(name + " takes neither a channel nor a share of a buffer");
  }
  if (int{condition.bytes.has_value()} + int{condition.millionths.has_value()} != int{has_level}) {
    return refuse_trigger(name + (has_level ? " needs one threshold" : " takes no threshold"));
  }
  if (condition.millionths.value_or(0) > kWholeRing) {
    return refuse_trigger("a buffer cannot be more than 100% full");
  }
  return condition.channel.empty()
             ? Result<>()
             : check_file_name(condition.channel, "channel name", kMaxChannelNameLength);
}

Result<> check_condition(const TriggerCondition& condition) {
  RINGTAIL_TRY(check_level(condition));
  const bool of_events = condition.kind == ConditionKind::event_rule_matches;
  if (!of_events || !condition.session.empty()) {
    RINGTAIL_TRY(check_session_reference(condition.session, name_of(condition.kind)));
  }
  if (!of_events && (!condition.captures.empty() || condition.rule != Rule{})) {
    return refuse_trigger("only event-rule-matches takes an event rule and captures");
  }
  if (condition.syscall_site != SyscallSite::entry_and_exit &&
      condition.rule.kind != EventKind::syscall) {
    return refuse_trigger("only a system call has an entry and an exit");
  }
  if (condition.longer_than_ns && (!of_events || condition.domain != Domain::user)) {
    return refuse_trigger("only the spans of programs can be watched for their length");
  }
  RINGTAIL_TRY(check_count(condition.captures.size(), kMaxCaptures, "a trigger", "captures"));
  for (const std::string& capture : condition.captures) {
    RINGTAIL_TRY(parse_capture(capture));
  }
  if (condition.domain == Domain::kernel && is_for_causes(condition.rule)) {
    return refuse_trigger("samples, waits and mappings cannot fire a trigger");
  }
  return validate(condition.rule);
}

Result<> check_action(const TriggerAction& action) {
  if (action.rate.count == 0) {
    return refuse_trigger("the count of a rate policy must be at least 1");
  }
  if (action.last_ns != 0 && action.kind != ActionKind::snapshot) {
    return refuse_trigger("only a snapshot can be cut to its last moments");
  }
  if (action.kind == ActionKind::notify) {
    return action.session.empty() ? Result<>() : refuse_trigger("notify takes no session");
  }
  RINGTAIL_TRY(check_session_reference(action.session, name_of(action.kind)));
  const SessionConfig any_recorder{.settings = {.mode = SessionMode::snapshot},
                                   .snapshot_outputs = {{.path = "/"}}};
  RINGTAIL_TRY(snapshot_targets(any_recorder, action.output));
  return {};
}

}  // namespace

Result<FieldCapture> parse_capture(std::string_view untrusted) {
  RINGTAIL_TRY(check_count(untrusted.size(), kMaxPatternLength, "a capture", "bytes"));
  const auto malformed = [&] {
    return refuse_trigger(
        "capture " + quote(untrusted) +
        " is not FIELD, $ctx.NAME or $app.PROVIDER:NAME, with an optional [INDEX]");
  };
  FieldCapture capture{.descriptor = std::string(untrusted)};
  std::string name(untrusted.substr(0, untrusted.find('[')));
  if (name.size() < untrusted.size()) {
    const auto [end, error] = std::from_chars(untrusted.begin() + name.size() + 1, untrusted.end(),
                                              capture.index.emplace());
    if (error != std::errc() || std::string_view(end, untrusted.end()) != "]") {
      return malformed();
    }
  }
  if (name.starts_with("$ctx.") || name.starts_with("$app.")) {
    name.erase(0, name.starts_with("$ctx.") ? name.find('.') + 1 : 0);
    Result<Context> context = parse_context(name);
    if (!context) {
      return refuse_trigger(context.error().message + nearest_hint(name, context_names()));
    }
    capture.field = context_field(*context).name;
    capture.context = std::move(*context);
    return capture;
  }
  if (name.empty() || std::ranges::any_of(name, [](unsigned char c) {
        return c != '_' && (c >= 0x80 || std::isalnum(c) == 0);
      })) {
    return malformed();
  }
  capture.field = std::move(name);
  return capture;
}

Result<> validate(const TriggerConfig& untrusted) {
  if (!untrusted.name.empty()) {
    RINGTAIL_TRY(check_file_name(untrusted.name, "trigger name", kMaxSessionNameLength));
  }
  RINGTAIL_TRY(check_condition(untrusted.condition));
  if (untrusted.actions.empty()) {
    return refuse_trigger("a trigger needs an action");
  }
  RINGTAIL_TRY(check_count(untrusted.actions.size(), kMaxTriggerActions, "a trigger", "actions"));
  for (const TriggerAction& action : untrusted.actions) {
    RINGTAIL_TRY(check_action(action));
  }
  return {};
}

std::string_view name_of(ConditionKind kind) {
  return std::array{"event-rule-matches",       "buffer-usage-high",
                    "buffer-usage-low",         "session-consumed-size",
                    "session-rotation-ongoing", "session-rotation-completed"}
      .at(static_cast<std::size_t>(kind));
}

std::string_view name_of(ActionKind kind) {
  return std::array{"notify", "start-session", "stop-session", "rotate-session", "snapshot-session"}
      .at(static_cast<std::size_t>(kind));
}

}  // namespace ringtail
