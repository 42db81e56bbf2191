#include <cmath>

#include "apps/lib/control/conversions.hpp"
#include "protocol/session/trigger_checks.hpp"

using namespace ringtail;
using namespace ringtail::ctl;

namespace {

Result<TriggerCondition> read_condition(const ringtail_ctl_condition* from) {
  RINGTAIL_LET(given, read_sized(from, "the condition"));
  RINGTAIL_LET(kind, read_enum<ConditionKind>(given.kind, "kind of condition"));
  RINGTAIL_LET(domain, read_enum<Domain>(given.domain, "domain"));
  RINGTAIL_LET(site, read_enum<SyscallSite>(given.syscall_site, "site of a system call"));
  RINGTAIL_LET(rule, given.rule != nullptr ? read_rule(given.rule, domain) : Rule{});
  TriggerCondition condition{kind,
                             text_or(given.session),
                             domain,
                             rule,
                             site,
                             read_texts(given.captures),
                             text_or(given.channel)};
  if (std::isnan(given.threshold_ratio) || given.threshold_ratio < 0 || given.threshold_ratio > 1) {
    return fail(ErrorCode::invalid_argument, "the threshold's ratio is not from 0 to 1");
  }
  if (given.threshold_ratio > 0) {
    condition.millionths = std::lround(given.threshold_ratio * kWholeRing);
  }
  if (given.longer_than_ns != 0) {
    condition.longer_than_ns = given.longer_than_ns;
  }
  const bool has_level =
      kind != ConditionKind::event_rule_matches && kind < ConditionKind::rotation_ongoing;
  if (given.threshold_bytes != 0 || (has_level && !condition.millionths)) {
    condition.bytes = given.threshold_bytes;
  }
  return condition;
}

Result<TriggerAction> read_action(const ringtail_ctl_action* from) {
  RINGTAIL_LET(given, read_sized(from, "the action"));
  RINGTAIL_LET(kind, read_enum<ActionKind>(given.kind, "kind of action"));
  RINGTAIL_LET(output, given.output != nullptr ? read_output(given.output) : SnapshotOutput{});
  const RatePolicy rate{given.once != 0 ? RatePolicy::Kind::once_after : RatePolicy::Kind::every,
                        std::max<std::uint64_t>(given.count, 1)};
  return TriggerAction{kind,        text_or(given.session), rate,         output,
                       given.limit, given.cooldown_ns,      given.last_ns};
}

/// Only its name and owner.
Result<TriggerConfig> read_identity(const ringtail_ctl_trigger& given) {
  if ((given.flags & ~std::uint32_t{RINGTAIL_CTL_HAS_OWNER}) != 0) {
    return fail(ErrorCode::unsupported, "the trigger has a flag that this library does not know");
  }
  return TriggerConfig{text_or(given.name),
                       given.flags != 0 ? std::optional(given.owner) : std::nullopt};
}

const ringtail_ctl_condition* c_condition(Arena& arena, const TriggerCondition& condition) {
  const bool has_rule = condition.kind == ConditionKind::event_rule_matches;
  return arena.keep<ringtail_ctl_condition>(
      {.kind = static_cast<int>(condition.kind),
       .domain = static_cast<int>(condition.domain),
       .session = arena.optional_text(condition.session),
       .rule = has_rule ? c_rule(arena, condition.domain, condition.rule) : nullptr,
       .captures = arena.copy(condition.captures),
       .channel = arena.optional_text(condition.channel),
       .threshold_bytes = condition.bytes.value_or(0),
       .threshold_ratio = static_cast<double>(condition.millionths.value_or(0)) / kWholeRing,
       .syscall_site = static_cast<int>(condition.syscall_site),
       .longer_than_ns = condition.longer_than_ns.value_or(0)});
}

const ringtail_ctl_action* c_action(Arena& arena, const TriggerAction& action) {
  return arena.keep<ringtail_ctl_action>(
      {.kind = static_cast<int>(action.kind),
       .once = action.rate.kind == RatePolicy::Kind::once_after ? 1 : 0,
       .count = action.rate.count,
       .limit = action.limit,
       .session = arena.optional_text(action.session),
       .output = action.kind == ActionKind::snapshot ? c_output(arena, action.output) : nullptr,
       .cooldown_ns = action.cooldown_ns,
       .last_ns = action.last_ns});
}

const ringtail_ctl_action_status* c_action_status(Arena& arena, const ActionStatus& action) {
  return arena.keep<ringtail_ctl_action_status>(
      {0, action.done, action.failed, action.merged, action.over_limit, action.waiting,
       arena.optional_text(action.last_error), arena.optional_text(action.last_path),
       action.in_cooldown});
}

const ringtail_ctl_trigger_status* c_trigger(Arena& arena, const TriggerStatus& status) {
  const TriggerConfig& config = status.config;
  return arena.keep<ringtail_ctl_trigger_status>(
      {.trigger = arena.keep<ringtail_ctl_trigger>(
           {.name = arena.copy(config.name),
            .condition = c_condition(arena, config.condition),
            .actions = arena.list(arena.each(config.actions, c_action)),
            .flags = RINGTAIL_CTL_HAS_OWNER,
            .owner = config.owner.value_or(0)}),
       .fired = status.fired,
       .actions = arena.list(arena.each(status.actions, c_action_status)),
       .matched = arena.copy(status.matched),
       .warnings = arena.copy(status.warnings)});
}

int give_trigger(const TriggerStatus& status, const ringtail_ctl_trigger_status** into) {
  keep_warnings(status.warnings);
  if (into != nullptr) {
    Arena arena;
    *into = c_trigger(arena, status);
    arena.release_with(*into);
  }
  return 0;
}

}  // namespace

int ringtail_ctl_add_trigger(const ringtail_ctl_trigger* trigger,
                             const ringtail_ctl_trigger_status** status) {
  return api_call([&](Client& client) -> Result<int> {
    RINGTAIL_LET(given, read_sized(trigger, "the trigger"));
    RINGTAIL_LET(config, read_identity(given));
    RINGTAIL_LET(condition, read_condition(given.condition));
    config.condition = condition;
    for (const auto* next = given.actions; next != nullptr && *next != nullptr; ++next) {
      RINGTAIL_LET(action, read_action(*next));
      config.actions.push_back(action);
    }
    RINGTAIL_LET(added, client.ask(request::AddTrigger{config}));
    return give_trigger(added, status);
  });
}

int ringtail_ctl_list_triggers(const ringtail_ctl_trigger_status* const** triggers) {
  return api_call([&](Client& client) -> Result<int> {
    RINGTAIL_TRY(required(triggers, "the place for the list"));
    RINGTAIL_LET(list, client.ask(request::ListTriggers{}));
    Arena arena;
    return arena.hand_over(arena.each(list.triggers, c_trigger), triggers);
  });
}

int ringtail_ctl_remove_trigger(const ringtail_ctl_trigger* trigger,
                                const ringtail_ctl_trigger_status** status) {
  return api_call([&](Client& client) -> Result<int> {
    RINGTAIL_LET(given, read_sized(trigger, "the trigger"));
    RINGTAIL_LET(config, read_identity(given));
    RINGTAIL_LET(last, client.ask(request::RemoveTrigger{config.name, config.owner}));
    return give_trigger(last, status);
  });
}
