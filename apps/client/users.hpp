#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/control/config.hpp"

namespace ringtail {

/// The id of a user or group, given as a number or a name.
Result<std::uint32_t> user_id(const std::string& name_or_id);
Result<std::uint32_t> group_id(const std::string& name_or_id);

/// A tracker's value as the daemon takes it, with a user's or group's name turned into its id.
Result<std::string> resolve_tracked(TrackerKind kind, const std::string& text);

/// "'NAME'", or the number of a group that has no name.
std::string describe_group(std::uint32_t id);
bool is_member_of(std::uint32_t group);

/// The group whose members the mode of a socket lets connect, if any.
std::optional<std::uint32_t> group_admitted_to(const std::string& socket);

/// HOME, else what the user database says.
std::optional<std::string> home_directory();

/// Names a group whose members use the system's daemon if that is running and no home is chosen,
/// and so learn of it if they are refused. Holds for the whole process. The group need not exist.
Result<> set_tracing_group(const std::string& group);
bool is_in_named_tracing_group();

}  // namespace ringtail
