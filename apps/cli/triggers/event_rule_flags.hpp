#pragma once

// The flags of the condition event-rule-matches.

#include "apps/cli/command.hpp"
#include "protocol/session/triggers.hpp"

namespace ringtail::cli {

Options event_rule_options();
Result<> read_event_rule(const Flags& flags, TriggerCondition& condition);

/// What --type calls the condition's kind of event, such as "user:tracepoint".
std::string event_rule_type(const TriggerCondition& condition);

}  // namespace ringtail::cli
