#pragma once

// The values of the filter language and what its operators do to them. The interpreter in a traced
// program and the evaluator for trace readers both use these, so they agree.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>

#include "protocol/wire/fields.hpp"

namespace ringtail {

enum class FilterOperator : std::uint8_t {
  plus,
  negate,
  complement,
  logical_not,
  shift_left,
  shift_right,
  bit_and,
  bit_xor,
  bit_or,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
};
RINGTAIL_WIRE_ENUM(FilterOperator, logical_or)

constexpr bool is_unary(FilterOperator op) { return op <= FilterOperator::logical_not; }
constexpr bool is_logical(FilterOperator op) { return op >= FilterOperator::logical_and; }
constexpr bool is_comparison(FilterOperator op) {
  return op >= FilterOperator::less && op <= FilterOperator::not_equal;
}

/// The operator as it is written.
std::string_view spelling(FilterOperator op) noexcept;

/// Small enough for two registers. Text is borrowed. `FilterValue{}` is `none`: the value of what
/// is missing, out of range or of the wrong type, which rejects the event wherever it arises.
struct FilterValue {
  /// An integer is `natural` or `negative` by its value, whatever type it came from.
  enum class Kind : std::uint8_t { none, natural, negative, floating, text, pattern };

  /// An integer in two's complement, a double's bits, or the address of text.
  std::uint64_t bits;
  std::uint32_t length;
  Kind kind;

  static constexpr FilterValue of_unsigned(std::uint64_t value) noexcept {
    return {value, 0, Kind::natural};
  }
  static constexpr FilterValue of_signed(std::int64_t value) noexcept {
    return {static_cast<std::uint64_t>(value), 0, value < 0 ? Kind::negative : Kind::natural};
  }
  static constexpr FilterValue of_bool(bool value) noexcept { return of_unsigned(value ? 1 : 0); }
  static constexpr FilterValue of_floating(double value) noexcept {
    return {std::bit_cast<std::uint64_t>(value), 0, Kind::floating};
  }
  static FilterValue of_text(std::string_view text, Kind kind = Kind::text) noexcept {
    const auto size = std::min<std::size_t>(text.size(), std::numeric_limits<std::uint32_t>::max());
    return {reinterpret_cast<std::uintptr_t>(text.data()), static_cast<std::uint32_t>(size), kind};
  }

  constexpr bool is_none() const noexcept { return kind == Kind::none; }
  constexpr bool is_integer() const noexcept {
    return kind == Kind::natural || kind == Kind::negative;
  }
  constexpr bool is_number() const noexcept { return is_integer() || kind == Kind::floating; }
  /// Whether this is a number other than zero.
  constexpr bool is_true() const noexcept {
    return kind == Kind::floating ? floating() != 0 : is_integer() && bits != 0;
  }
  constexpr double floating() const noexcept { return std::bit_cast<double>(bits); }
  std::string_view text() const noexcept {
    return {reinterpret_cast<const char*>(static_cast<std::uintptr_t>(bits)), length};
  }
};

FilterValue apply_unary(FilterOperator op, FilterValue operand) noexcept;

/// For every operator of two operands but `&&` and `||`, which choose what is evaluated.
FilterValue apply_binary(FilterOperator op, FilterValue left, FilterValue right) noexcept;

}  // namespace ringtail
