#pragma once

#include <cstdint>
#include <string>

namespace ringtail::test {

/// Checks every value that babeltrace2 prints for `core_program flood`, and that each writer's
/// events are in order and none is there twice. Returns how many events there were.
std::uint64_t verify_flood(const std::string& trace);

}  // namespace ringtail::test
