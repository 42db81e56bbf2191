#pragma once

// Finding things in a SessionStatus.

#include <string>

#include "protocol/messages/replies.hpp"

namespace ringtail {

/// The place of a channel in the configuration.
Result<std::size_t> find_channel(const SessionStatus& status, Domain domain,
                                 const std::string& name);

/// The status of a channel or rule by its place in the configuration; empty if there is none.
const ChannelStatus& channel_status(const SessionStatus& status, std::size_t channel);
const RuleStatus& rule_status(const SessionStatus& status, std::size_t channel, std::size_t rule);

Counts total_counts(const SessionStatus& status);

}  // namespace ringtail
