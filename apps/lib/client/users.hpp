#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/os/accounts.hpp"
#include "protocol/session/config.hpp"

namespace ringtail {

/// A tracker's value as the daemon takes it, with a user's or group's name turned into its id.
Result<std::string> resolve_tracked(TrackerKind kind, const std::string& text);

bool is_member_of(std::uint32_t group);

/// The group whose members the mode of a socket lets connect, if any.
std::optional<std::uint32_t> group_admitted_to(const std::string& socket);

/// Names a group whose members use the system's daemon if that is running and no home is chosen,
/// and so learn of it if they are refused. Holds for the whole process. The group need not exist.
Result<> set_tracing_group(const std::string& group);
bool is_in_named_tracing_group();

}  // namespace ringtail
