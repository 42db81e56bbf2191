#pragma once

#include <algorithm>
#include <chrono>

#include "protocol/wire/amounts.hpp"

namespace ringtail::tracer {

/// How long a program waits for a daemon's answer. `setting` is the user's text, or null. Any
/// negative number means to wait for ever.
inline std::chrono::milliseconds registration_timeout(const char* setting, bool is_below_record) {
  constexpr std::chrono::milliseconds kForever = std::chrono::hours(24 * 365);
  const std::chrono::milliseconds usual(is_below_record ? 10000 : 250);
  if (setting == nullptr) {
    return usual;
  }
  const bool is_negative = *setting == '-';
  const std::chrono::milliseconds unit(1);
  const Result<std::uint64_t> count = parse_duration(setting + (is_negative ? 1 : 0), unit, unit);
  if (!count) {
    return usual;
  }
  return is_negative && *count != 0 ? kForever
                                    : std::min(std::chrono::milliseconds(*count), kForever);
}

}  // namespace ringtail::tracer
