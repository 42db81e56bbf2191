#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ringtail::analysis {

/// "1,234,567", and that with a noun: "1 event", "2 events".
std::string grouped(std::uint64_t count);
std::string counted(std::uint64_t count, std::string_view noun);

/// With one decimal if it is below 100.
std::string rate_text(double rate);

}  // namespace ringtail::analysis
