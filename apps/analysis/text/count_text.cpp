#include "apps/analysis/text/count_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ringtail::analysis {

std::string grouped(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) {
    digits.insert(end - 3, ",");
  }
  return digits;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string rate_text(double rate) {
  return rate < 100 ? fmt::format("{:.1f}", rate)
                    : grouped(static_cast<std::uint64_t>(std::min(std::round(rate), 1e18)));
}

}  // namespace ringtail::analysis
