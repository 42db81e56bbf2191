#pragma once

// The system's databases of users and groups.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail {

/// The id of a user or group, given as a number or a name.
Result<std::uint32_t> user_id(const std::string& name_or_id);
Result<std::uint32_t> group_id(const std::string& name_or_id);

/// Those that a user gets at login, the primary one first; none if the database lacks the user.
std::vector<std::uint32_t> groups_of_user(std::uint32_t uid);

/// "'NAME'", or the number of a group that has no name.
std::string describe_group(std::uint32_t id);

/// HOME, else what the user database says.
std::optional<std::string> home_directory();

}  // namespace ringtail
