#pragma once

#include <string>

#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis::ui {

struct ReportOptions {
  std::string path;
  /// The most spans, and the most other events, that are kept one by one. Thread states, runs on a
  /// CPU and samples each get half as many.
  std::size_t detail = 100'000;
};

struct ReportSummary {
  std::uint64_t events = 0;
  /// Whether some rows are only counted, and drawn from afar.
  bool is_aggregated = false;
};

/// Writes one HTML file that needs nothing else.
Result<ReportSummary> write_report(Source& source, const ReportOptions& options);

}  // namespace ringtail::analysis::ui
