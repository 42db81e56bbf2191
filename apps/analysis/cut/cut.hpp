#pragma once

#include <cstdint>
#include <string>

#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

struct CutOptions {
  /// New or empty.
  std::string directory;
  /// Of a span that reaches further beyond the range, only the two ends are kept.
  std::uint64_t margin_ns = 1'000'000'000;
};

struct CutSummary {
  /// With those that explain the chosen ones.
  std::uint64_t events = 0;
  std::uint64_t bytes = 0;
};

/// Writes what the source chooses as a trace of its own. After a failure, nothing of it is left.
Result<CutSummary> cut(Source& source, const CutOptions& options);

}  // namespace ringtail::analysis
