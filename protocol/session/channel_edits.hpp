#pragma once

// Finding the channel that a request names. Pointers last until a channel is added.

#include <string>

#include "protocol/session/config.hpp"

namespace ringtail {

/// An empty `name` means the default channel.
Result<ChannelConfig*> existing_channel(SessionConfig& config, Domain domain,
                                        const std::string& name);

/// The same, but makes a named channel that is missing, and the default one if there is no other.
Result<ChannelConfig*> existing_or_new_channel(SessionConfig& config, Domain domain,
                                               const std::string& name);

}  // namespace ringtail
