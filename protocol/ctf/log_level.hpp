#pragma once

#include <cstdint>
#include <string_view>

#include "protocol/wire/result.hpp"

namespace ringtail {

/// 0 (EMERG) is the most severe level and 14 (DEBUG) the least.
using LogLevel = std::uint8_t;
inline constexpr LogLevel kDefaultLogLevel = 13;
inline constexpr LogLevel kLeastSevereLogLevel = 14;

std::string_view log_level_name(LogLevel level);

/// Takes a number, or a name in any case with or without "TRACE_".
Result<LogLevel> parse_log_level(std::string_view text);

}  // namespace ringtail
