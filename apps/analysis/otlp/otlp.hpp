#pragma once

// Spans in OpenTelemetry's protocol.

#include <cstdint>
#include <optional>
#include <string>

#include "apps/analysis/otlp/endpoint.hpp"

namespace ringtail::analysis::otlp {

/// As many as OpenTelemetry's own libraries send.
inline constexpr std::uint32_t kSpansPerBatch = 512;

struct Exported {
  /// Written, or accepted.
  std::uint64_t spans = 0;
  std::uint64_t rejected = 0;
};

/// To `path`, or to standard output, as one ExportTraceServiceRequest.
Result<Exported> write_file(Source& source, const std::optional<std::string>& path);

/// Ends at the first batch that cannot be delivered.
Result<Exported> send(Source& source, Endpoint& endpoint, std::uint32_t spans_per_batch);

}  // namespace ringtail::analysis::otlp
