#pragma once

#include <chrono>
#include <optional>

#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

struct NamesStored {
  /// Different addresses in the programs' files, and those of them whose file could not be read.
  std::uint64_t addresses = 0;
  std::uint64_t missing = 0;
};

/// Stores in each directory of the source the names of the addresses in its events, whatever the
/// range and the selection. Fails, and stores nothing, if it needs more than `limit` of CPU time.
Result<NamesStored> store_names(Source& source, std::optional<std::chrono::seconds> limit = {});

}  // namespace ringtail::analysis
