#pragma once

// The ids of OpenTelemetry's traces and spans. Ringtail's own are hashes of what a span is, so that
// every export of it gives the same.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ringtail::analysis::otlp {

using TraceId = std::array<char, 16>;
using SpanId = std::array<char, 8>;

/// What W3C's header `traceparent` says.
struct TraceParent {
  TraceId trace{};
  SpanId parent{};
  std::uint8_t flags = 0;

  /// Nothing unless `untrusted` is valid.
  static std::optional<TraceParent> parse(std::string_view untrusted);

  bool operator==(const TraceParent&) const = default;
};

/// Never all zeros.
TraceId trace_id_for(std::string_view key);
SpanId span_id_for(std::string_view key);

}  // namespace ringtail::analysis::otlp
