#include "tests/e2e/core/flood.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <utility>

namespace ringtail::test {

std::uint64_t verify_flood(const std::string& trace) {
  // The text is too large to hold, so it is read through a pipe.
  const std::string command =
      "babeltrace2 --no-delta --clock-cycles --names=none '" + trace + "' 2>/dev/null";
  FILE* text = ::popen(command.c_str(), "r");
  std::array<std::int64_t, 256> last{};
  last.fill(-1);
  std::uint64_t events = 0;
  std::uint64_t wrong = 0;
  for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), text) != nullptr;
       ++events) {
    char* next = std::strrchr(line.data(), '{');
    const auto writer = static_cast<std::uint32_t>(std::strtoul(next + 1, &next, 10));
    const auto number = static_cast<std::uint32_t>(std::strtoul(next + 1, &next, 10));
    const auto check = static_cast<std::uint32_t>(std::strtoul(next + 1, &next, 10));
    if (check != ((number * 2654435761U) ^ writer) ||
        std::exchange(last.at(writer), number) >= number) {
      EXPECT_GT(wrong++, 0U) << "the first wrong event: " << line.data();
    }
  }
  EXPECT_EQ(::pclose(text), 0);
  return events;
}

}  // namespace ringtail::test
