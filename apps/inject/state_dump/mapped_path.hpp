#pragma once

#include <array>
#include <climits>
#include <cstdint>

namespace ringtail::state_dump {

/// Has room for a line of /proc/self/maps.
using PathBuffer = std::array<char, PATH_MAX + 256>;

/// The absolute path of the file that is mapped at `address`, which the loader calls `name`. That
/// name may be relative to a directory that the program has left, or lead through a link that has
/// changed, so the kernel is asked. `likely_end` makes that quick if the mapping is just that
/// range. The result is in `buffer`, or is `name` itself. It never calls malloc.
const char* mapped_path(std::uint64_t address, std::uint64_t likely_end, const char* name,
                        PathBuffer& buffer);

}  // namespace ringtail::state_dump
