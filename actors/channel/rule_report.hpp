#pragma once

#include <map>
#include <string>
#include <unordered_set>

#include "actors/app/program.hpp"
#include "protocol/messages/replies.hpp"

namespace ringtail::actors {

/// The events that a session has seen, in programs that are running or have ended.
struct SeenEvents {
  /// The event types of the programs that its trackers admitted.
  std::unordered_set<EventTypePtr> types;
  bool turned_programs_away = false;
  /// An earlier daemon met programs that are not among these.
  bool has_forgotten = false;
  /// What each rule of the kernel domain has matched, by its encoding.
  std::map<std::string, RuleStatus> kernel_rules;
};

/// What `rule` selects, and why it selects nothing or passes over some events.
RuleStatus explain(const Rule& rule, Domain domain, const SeenEvents& seen);

}  // namespace ringtail::actors
