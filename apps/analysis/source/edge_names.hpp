#pragma once

// The names of the events that begin and end a span, a function call or a system call.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/ctf/trace_schema.hpp"

namespace ringtail::analysis {

enum class SpanKind : std::uint8_t { span, function, system_call };

/// "span", "function" or "system call".
std::string_view span_kind_name(SpanKind kind);

struct EdgeName {
  SpanKind kind = SpanKind::span;
  bool begins = false;
  /// The name of the span or system call.
  std::string stem;
  /// The names that the event at the other end may have.
  std::vector<std::string> partners;

  /// Nothing for any other name.
  static std::optional<EdgeName> of(std::string_view event_name);
  /// The same, but it also knows the names that pair USDT probes.
  static std::optional<EdgeName> of(const ctf::EventDeclaration& type);
};

}  // namespace ringtail::analysis
