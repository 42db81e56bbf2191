#pragma once

#include <optional>
#include <string>

#include "protocol/ctf/reader/trace_reader.hpp"

namespace ringtail::analysis {

/// What --begin and --end choose of some traces.
struct ChosenRange {
  reader::TimeRange range;
  /// Says so if the traces have events, but none in the range.
  std::optional<std::string> miss;
};

/// The times are as `parse_time` takes them.
Result<ChosenRange> choose_range(const std::optional<std::string>& begin,
                                 const std::optional<std::string>& end, reader::TraceSet& traces);

}  // namespace ringtail::analysis
