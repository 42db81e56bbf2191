#pragma once

// Numbers of every type as unsigned codes in the same order, so that one kind of column holds all.

#include <bit>
#include <cstdint>

namespace ringtail::analysis::ui {

using Code = std::uint64_t;

inline constexpr Code kSignBit = Code{1} << 63;

constexpr Code code_of(std::int64_t number) { return static_cast<Code>(number) ^ kSignBit; }
constexpr std::int64_t signed_of(Code code) { return static_cast<std::int64_t>(code ^ kSignBit); }

/// NaNs lie beyond the infinities.
constexpr Code code_of_real(double number) {
  const auto bits = std::bit_cast<Code>(number);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}
constexpr double real_of(Code code) {
  return std::bit_cast<double>((code & kSignBit) != 0 ? code ^ kSignBit : ~code);
}

}  // namespace ringtail::analysis::ui
