#pragma once

// The flags of the condition event-rule-matches.

#include "apps/flags/flags.hpp"
#include "protocol/session/triggers.hpp"

namespace ringtail::cli {

FlagTable event_rule_flags();
Result<> read_event_rule(const Flags& flags, TriggerCondition& condition);

}  // namespace ringtail::cli
