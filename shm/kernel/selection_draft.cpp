#include "shm/kernel/selection_draft.hpp"

#include <algorithm>

#include "protocol/ctf/causes.hpp"
#include "protocol/rules/pattern.hpp"
#include "shm/kernel/kernel_filter.hpp"

namespace ringtail::kernel {

void add_note(RuleStatus& status, std::string note) {
  constexpr std::size_t kMostNotes = 4;
  if (status.notes.size() + 1 < kMostNotes) {
    status.notes.push_back(std::move(note));
  } else if (status.notes.size() < kMostNotes) {
    status.notes.emplace_back("more events are passed over than these");
  }
}

void drop_counters(RecordedEvent& output) {
  std::erase_if(output.contexts,
                [](const Context& one) { return one.kind == ContextKind::cpu_counter; });
}

SelectionDraft::SelectionDraft(const ChannelConfig& config) : channel(config) {
  selection.rules.resize(channel.rules.size());
  for (const RuleConfig& entry : channel.rules) {
    Result<FilterExpression> parsed = parse_filter(entry.rule.filter);
    filters.push_back(parsed ? std::optional(std::move(*parsed)) : std::nullopt);
  }
  for (const ContextConfig& added : channel.contexts) {
    if (added.context.kind == ContextKind::cpu_counter &&
        std::ranges::count(selection.plan.counters, added.context) == 0) {
      selection.plan.counters.push_back(added.context);
    }
  }
}

OutputIndex SelectionDraft::add_output(const EventTypePtr& type, const RuleIndexes& rules,
                                       std::set<std::string>& conditions,
                                       const RuleIndexes& needing) {
  const std::string& name = type->schema.name;
  RecordedEvent output{type};
  for (const std::size_t index : rules) {
    const std::optional<FilterExpression>& filter = filters[index];
    Result<std::string> code = filter ? compile_filter(*filter, type->schema) : "";
    RuleStatus& status = selection.rules[index].status;
    if (!code) {
      add_note(status, kMisfit + quote(name) + ": " + code.error().message);
      continue;
    }
    status.matched.push_back(name);
    if (channel.rules[index].enabled) {
      output.filters.push_back(std::move(*code));
      conditions.insert(filter ? kernel_filter(*filter, *type) : "");
    }
  }
  for (const std::size_t index : needing) {
    selection.rules[index].status.matched.push_back(name);
    if (channel.rules[index].enabled) {
      output.filters.emplace_back();
      conditions.insert("");
    }
  }
  if (output.filters.empty()) {
    return kNoOutput;
  }
  if (std::ranges::count(output.filters, "") != 0) {
    output.filters.clear();
  }
  // The bounds of a state dump are of no thread.
  const bool has_thread =
      !type->sources.empty() || (!name.starts_with("lttng_statedump_") && name != kDetachEvent);
  for (const auto& [context, pattern] : channel.contexts) {
    if (has_thread && glob_match(pattern, name) &&
        std::ranges::count(output.contexts, context) == 0) {
      output.contexts.push_back(context);
    }
  }
  selection.plan.outputs.push_back(std::move(output));
  return static_cast<OutputIndex>(selection.plan.outputs.size() - 1);
}

void SelectionDraft::blame(const RuleIndexes& rules, const Error& reason) {
  for (const std::size_t index : rules) {
    RuleOutcome& outcome = selection.rules[index];
    if (!outcome.fault || outcome.fault->message != reason.message) {
      add_note(outcome.status, reason.message);
    }
    outcome.fault = reason;
  }
}

}  // namespace ringtail::kernel
