#pragma once

// Triggers and notifications in words and as JSON. Scripts rely on the keys: only add.

#include "apps/cli/invocation/console.hpp"
#include "apps/flags/flags.hpp"
#include "protocol/session/triggers.hpp"

namespace ringtail::cli {

Words describe_trigger(const TriggerStatus& trigger);
std::string describe_notification(const Notification& notification);

/// One line for each action that has failed.
Words failures_of(const TriggerStatus& trigger);

Json json_of(const TriggerStatus& trigger);
Json json_of(const Notification& notification);

}  // namespace ringtail::cli
