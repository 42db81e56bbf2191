#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/session/triggers.hpp"

namespace ringtail {

inline constexpr std::size_t kMaxTriggersOfUser = 256;
inline constexpr std::size_t kMaxTriggerActions = 64;
inline constexpr std::size_t kMaxCaptures = 64;
inline constexpr std::uint32_t kWholeRing = 1'000'000;

/// What a capture descriptor reads.
struct FieldCapture {
  std::string descriptor;
  /// As the metadata spells it.
  std::string field;
  /// What the channel must add for it; nothing for a field of the event itself.
  std::optional<Context> context;
  std::optional<std::uint64_t> index;
};

Result<FieldCapture> parse_capture(std::string_view untrusted);

/// Checks all that does not depend on the daemon's state.
Result<> validate(const TriggerConfig& untrusted);

/// Such as "event-rule-matches" and "snapshot-session", as the command line has them.
std::string_view name_of(ConditionKind kind);
std::string_view name_of(ActionKind kind);

}  // namespace ringtail
