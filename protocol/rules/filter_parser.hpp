#pragma once

// The filter language, as docs/filters.md describes it. filter_evaluator.hpp evaluates the tree on
// decoded events, and filter_compiler.hpp turns it into code for a traced program.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/rules/filter_value.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail {

inline constexpr std::size_t kMaxFilterLength = 65535;
/// Bounds both the parentheses open at one time and the height of the tree.
inline constexpr std::size_t kMaxFilterNesting = 64;

struct FilterExpression {
  enum class Kind : std::uint8_t { number, text, pattern, field, context, operation };

  Kind kind = Kind::number;
  FilterValue number{};
  /// Text without its escapes; a pattern as `glob_match` takes it; a field's name, with any dots;
  /// or a context's name, such as "vtid" for `$ctx.vtid` or "$app.provider:name".
  std::string text;
  /// The subscript of a field or context.
  std::optional<std::uint64_t> index;
  FilterOperator op = FilterOperator::plus;
  /// One or two; a run of `&&` or of `||` is one operation with all its operands.
  std::vector<FilterExpression> operands;
  /// The byte of the filter at which the operand or operator starts.
  std::size_t position = 0;

  bool is_name() const { return kind == Kind::field || kind == Kind::context; }
};

/// An error has three lines: the reason, the filter or an excerpt of it, and a caret.
Result<FilterExpression> parse_filter(std::string_view untrusted);

/// The fields and contexts that `filter` names, from left to right, with repeats.
std::vector<const FilterExpression*> names_in(const FilterExpression& filter);

}  // namespace ringtail
