#pragma once

#include <functional>
#include <string_view>

#include "protocol/ctf/reader/metadata.hpp"

namespace ringtail::analysis {

/// The times of a trace's first and last events, which settle what a typed time leaves open.
struct TraceTimes {
  reader::Time first = 0;
  /// Asked only where it matters, since finding it takes longer.
  std::function<reader::Time()> last;
};

/// Takes "[DATE ]HH:MM[:SS[.N]][ZONE]", "DATE", "[+]AMOUNT UNIT" after the first event, or a number
/// since the epoch. That counts seconds or, if it is too large for them, the unit which brings it
/// nearest to the trace. A time without a zone is local.
Result<reader::Time> parse_time(std::string_view text, const TraceTimes& trace);

}  // namespace ringtail::analysis
