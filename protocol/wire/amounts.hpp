#pragma once

// The one parser of the numbers that people type. A number is decimal, as in 12, 1.5, 1e6,
// 1,000,000 or 1_000, or whole and hexadecimal. A unit may follow, in any case and after a space.
// Errors have the code `usage`.

#include <chrono>
#include <cstdint>
#include <string_view>

#include "protocol/wire/result.hpp"

namespace ringtail {

/// Without a unit.
Result<std::uint64_t> parse_whole_number(std::string_view text, std::uint64_t most = UINT64_MAX);

/// Bytes. k, M, G and T are powers of 1024, also with B or iB. The result fits in an int64.
Result<std::uint64_t> parse_size(std::string_view text);

/// Such as "20ms", "1.5s", "2min" or "1h30m", as a whole number of `step`s that fits in an int64.
/// A number alone counts `bare`s, which is one of the units from nanoseconds to weeks.
Result<std::uint64_t> parse_duration(std::string_view text, std::chrono::nanoseconds bare,
                                     std::chrono::nanoseconds step);

/// Without the spaces around it, among which are those that word processors put in.
std::string_view without_spaces_around(std::string_view text);

}  // namespace ringtail
