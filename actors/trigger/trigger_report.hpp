#pragma once

// Between a trigger and the sessions that it deals with.

#include <functional>
#include <string>
#include <vector>

#include "protocol/messages/requests.hpp"

namespace ringtail::actors {

/// For any action but notify.
Request request_for(const TriggerAction& action, std::uint64_t fired_at);

/// What the action wrote. A session that already was started or stopped is no failure.
Result<std::vector<std::string>> outcome_of(const TriggerAction& action,
                                            const Result<Reply>& reply);

using FindSession = std::function<Result<SessionSettings>(const std::string& name)>;

/// Names the sessions that do not exist, or cannot do what the trigger has in mind for them.
std::vector<std::string> session_warnings(const TriggerConfig& trigger, const FindSession& find);

/// Adds what the trigger's own session says of its rule.
void add_rule_report(const Result<SessionStatus>& rule_session, TriggerStatus& trigger);

}  // namespace ringtail::actors
