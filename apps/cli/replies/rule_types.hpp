#pragma once

// The words for the kinds of event that a trigger can watch.

#include "apps/flags/flags.hpp"
#include "protocol/session/triggers.hpp"

namespace ringtail::cli {

struct RuleType {
  /// The full name, then what else LTTng takes for it.
  Words names;
  Domain domain = Domain::kernel;
  EventKind kind = EventKind::tracepoint;
  SyscallSite site = SyscallSite::entry_and_exit;
};

inline std::vector<RuleType> rule_types() {
  using enum EventKind;
  return {{{"user:tracepoint", "user"}, Domain::user},
          {{"jul:logging", "jul"}, Domain::jul},
          {{"log4j:logging", "log4j"}, Domain::log4j},
          {{"log4j2:logging", "log4j2"}, Domain::log4j2},
          {{"python:logging", "python"}, Domain::python},
          {{"kernel:tracepoint", "kernel"}},
          {{"kernel:syscall:entry+exit", "syscall:entry+exit", "kernel:syscall", "syscall"},
           Domain::kernel,
           syscall},
          {{"kernel:syscall:entry", "syscall:entry"}, Domain::kernel, syscall, SyscallSite::entry},
          {{"kernel:syscall:exit", "syscall:exit"}, Domain::kernel, syscall, SyscallSite::exit},
          {{"kernel:kprobe", "kprobe"}, Domain::kernel, probe},
          {{"kernel:uprobe"}, Domain::kernel, userspace_probe},
          {{"kernel:usdt", "usdt"}, Domain::kernel, usdt},
          {{"kernel:call", "call"}, Domain::kernel, call}};
}

/// Such as "user:tracepoint".
inline std::string event_rule_type(const TriggerCondition& condition) {
  for (const RuleType& type : rule_types()) {
    if (type.domain == condition.domain && type.kind == condition.rule.kind &&
        type.site == condition.syscall_site) {
      return type.names.front();
    }
  }
  return "kernel:function";
}

}  // namespace ringtail::cli
