#pragma once

#include "protocol/rules/filter_compiler.hpp"
#include "shm/kernel/selection.hpp"

namespace ringtail::kernel {

using RuleIndexes = std::vector<std::size_t>;

/// What the note begins with that says so.
inline constexpr const char* kMisfit = "the filter does not fit ";

/// A Selection while each kind of rule adds to it.
struct SelectionDraft {
  explicit SelectionDraft(const ChannelConfig& config);

  /// Adds to `conditions` a kernel filter for each rule that records the type. The rules in
  /// `needing` are for other events, which make no sense without all of these.
  OutputIndex add_output(const EventTypePtr& type, const RuleIndexes& rules,
                         std::set<std::string>& conditions, const RuleIndexes& needing = {});

  void blame(const RuleIndexes& rules, const Error& reason);

  const ChannelConfig& channel;
  /// Of each rule.
  std::vector<std::optional<FilterExpression>> filters;
  Selection selection;
};

void add_note(RuleStatus& status, std::string note);
void drop_counters(RecordedEvent& output);

}  // namespace ringtail::kernel
