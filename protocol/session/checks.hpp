#pragma once

// Checks that the session edits share. `role` is what an error calls the value.

#include <string>
#include <string_view>

#include "protocol/session/config.hpp"

namespace ringtail {

/// For a name that becomes part of a file's name.
Result<> check_file_name(std::string_view untrusted, std::string_view role, std::size_t longest);

/// An absolute path, without any slashes at its end.
Result<std::string> checked_directory(std::string_view untrusted, std::string_view role);

/// Fails with "`holder` has at most `limit` `things`" if `count` is more.
Result<> check_count(std::size_t count, std::size_t limit, std::string_view holder,
                     std::string_view things);

Result<> check_config_size(const SessionConfig& config);

/// `quote`, for text whose length nothing has checked.
std::string quote_start(std::string_view untrusted);

}  // namespace ringtail
