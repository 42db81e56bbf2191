#pragma once

#include <optional>

#include "protocol/ctf/spans.hpp"
#include "protocol/session/config.hpp"

namespace ringtail::cli {

/// Unless the user has `chosen`, rings that ride out 160 ms of a stalled disk at 10 million events
/// a second. Rings in files and a flight recorder's are always paid for in full, so they stay
/// small.
inline std::optional<ChannelSettings> user_channel_of(
    const SessionSettings& session, const std::optional<ChannelSettings>& chosen) {
  constexpr std::uint32_t kSubbuffers = 64;
  const bool is_plain = !chosen && session.streams() && session.shm_path.empty();
  return is_plain ? ChannelSettings{.subbuffer_count = kSubbuffers, .shrinks = true} : chosen;
}

inline bool may_select_requests(const Rule& rule) {
  return rule.pattern.ends_with('*') || rule.pattern.ends_with(kBeginSuffix);
}

inline std::string work_for_pattern() { return std::string(kWorkForSpan).append("_*"); }

}  // namespace ringtail::cli
