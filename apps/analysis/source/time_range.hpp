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

/// What the traces that were cut from others stand for; see `Excerpt`.
struct CutRanges {
  explicit CutRanges(const reader::TraceSet& traces);

  /// Unlimited unless all are cuts.
  reader::TimeRange range{reader::TimeRange().end, reader::TimeRange().begin};
  reader::TimeRange detail;
  bool is_choice = false;
  /// Whether `range` is wider than that of some cut.
  bool is_mixed = false;
};

/// The time of the first event in the range, if there is one.
std::optional<reader::Time> first_time_in(reader::TraceSet& traces, const reader::TimeRange& range);

/// The sum, or the nearest time to it. The earliest and the latest time stay as they are.
reader::Time moved_by(reader::Time time, reader::Time amount);

/// The times are as `parse_time` takes them. Events outside `limit` do not count.
Result<ChosenRange> choose_range(const std::optional<std::string>& begin,
                                 const std::optional<std::string>& end, reader::TraceSet& traces,
                                 const reader::TimeRange& limit);

}  // namespace ringtail::analysis
