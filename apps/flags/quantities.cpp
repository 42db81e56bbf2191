#include "apps/flags/quantities.hpp"

#include <array>
#include <cstdio>

namespace ringtail {

Result<std::uint32_t> parse_count(std::string_view text) {
  RINGTAIL_LET(count, parse_whole_number(text, UINT32_MAX));
  return static_cast<std::uint32_t>(count);
}

Result<std::uint64_t> parse_microseconds(std::string_view text) {
  return parse_duration(text, std::chrono::microseconds(1), std::chrono::microseconds(1));
}

Result<std::uint64_t> parse_time_with_unit(std::string_view text) {
  constexpr std::chrono::nanoseconds kStep(1);
  RINGTAIL_LET(time, parse_duration(text, kStep, kStep));
  if (time == 0) {
    return fail(ErrorCode::usage, quote(text) + " is not a time above 0");
  }
  if (time != parse_duration(text, std::chrono::microseconds(1), kStep).value_or(0)) {
    return fail(ErrorCode::usage, quote(text) + " needs a unit, such as us, ms or s");
  }
  return time;
}

std::string describe_size(std::uint64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  auto scaled = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; scaled >= 1024 && unit + 1 < kUnits.size(); ++unit) {
    scaled /= 1024;
  }
  const bool whole = bytes % (std::uint64_t{1} << (10 * unit)) == 0;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*f %s", whole ? 0 : 1, scaled, kUnits[unit]);
  return text.data();
}

}  // namespace ringtail
