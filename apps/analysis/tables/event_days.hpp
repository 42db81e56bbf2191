#pragma once

#include <map>

#include "apps/analysis/tables/shared_source.hpp"

namespace ringtail::analysis {

/// Days since the epoch, in UTC.
using Day = std::int64_t;
inline constexpr std::int64_t kNanosecondsPerDay = 86'400'000'000'000;

constexpr Day day_of(std::int64_t time) {
  return time / kNanosecondsPerDay - (time % kNanosecondsPerDay < 0 ? 1 : 0);
}

inline constexpr Day kEarliestDay = day_of(INT64_MIN);

/// Some events: how many, and the times of the first and the last.
struct EventTally {
  reader::TimeRange time = kNoTime;
  std::uint64_t count = 0;

  void add(const EventTally& more) {
    widen_to(time, more.time);
    count += more.count;
  }
};

/// Those of `slice`, by day and name.
std::map<std::pair<Day, std::string>, EventTally> tally_by_day(SharedSource& shared,
                                                               const Slice& slice);

}  // namespace ringtail::analysis
