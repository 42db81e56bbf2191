#pragma once

#include <string>

#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

struct ReportOptions {
  std::string path;
  /// The most spans, and the most other events, that are kept one by one.
  std::size_t detail = 100'000;
};

struct ReportSummary {
  std::uint64_t events = 0;
  /// Whether some spans or events are only counted.
  bool is_aggregated = false;
};

/// Writes one HTML file that needs nothing else.
Result<ReportSummary> write_report(Source& source, const ReportOptions& options);

}  // namespace ringtail::analysis
