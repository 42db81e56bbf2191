#pragma once

// Numbers as people write and read them.

#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/wire/amounts.hpp"

namespace ringtail {

/// A whole number that fits in 32 bits.
Result<std::uint32_t> parse_count(std::string_view text);

/// A time in microseconds, which is also what a number without a unit counts.
Result<std::uint64_t> parse_microseconds(std::string_view text);

/// A time above 0 in nanoseconds. It needs a unit, since nobody could guess that of a bare number.
Result<std::uint64_t> parse_time_with_unit(std::string_view text);

/// Such as "512 B" or "1.5 MiB".
std::string describe_size(std::uint64_t bytes);

}  // namespace ringtail
