#pragma once

// What the spans of one name spend their time on, by how long they are.

#include <cstdint>
#include <vector>

#include "apps/analysis/model/causes.hpp"
#include "apps/analysis/model/durations.hpp"

namespace ringtail::analysis {

/// The sums of some spans.
struct SpanSums {
  std::uint64_t count = 0;
  std::uint64_t time = 0;
  Causes causes;

  void add(const SpanSums& others);
  /// Of one span; 0 if there is none.
  std::uint64_t mean(std::uint64_t sum) const { return count == 0 ? 0 : sum / count; }
  /// By how much the mean of each cause is above that of `others`, with the counts of these.
  Causes excess_over(const SpanSums& others) const;
};

/// Which spans are slow is known only at the end, so it keeps sums for each range of lengths.
class CauseProfile {
 public:
  /// Counts a span, whose causes the caller adds to the result.
  Causes& add(std::uint64_t duration);

  SpanSums all() const;
  /// The middle half by length, less any that are slow.
  SpanSums typical() const;
  /// Of those that took at least twice the median, the slowest that have 90% of the excess.
  SpanSums slow() const;

  Durations durations;

 private:
  /// Four for each doubling.
  static std::size_t range_of(std::uint64_t duration);
  SpanSums sum(std::size_t first, std::size_t end) const;
  std::size_t first_slow_range() const;

  std::vector<SpanSums> by_range_;
};

}  // namespace ringtail::analysis
