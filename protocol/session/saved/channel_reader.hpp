#pragma once

#include "protocol/session/config.hpp"
#include "protocol/session/saved/xml_input.hpp"

namespace ringtail::saved {

/// Blames `element` unless `part`, a session with just the piece that it describes, could be
/// loaded.
void check_part(const Element& element, const SessionConfig& part);

/// Reads a <channel>. `channel` brings what its <domain> says.
ChannelConfig read_channel(const Element& element, ChannelConfig channel,
                           const SessionSettings& session);

}  // namespace ringtail::saved
