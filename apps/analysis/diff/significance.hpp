#pragma once

// Whether chance explains a difference. The tests are exact and two-sided. They assume independent
// samples, but no particular distribution of their values.

#include <cstdint>
#include <map>
#include <optional>

namespace ringtail::analysis {

/// A difference that chance gives less often than this is not noise.
inline constexpr double kSignificance = 0.01;

/// How often each value occurred.
using Samples = std::map<double, std::uint64_t>;

/// How often chance gives a difference as large; nothing if no outcome could have been significant.
using PValue = std::optional<double>;

/// Fisher's test of how many samples of each side lie above a cut. For the median, the cut is the
/// median of both sides together. For a higher percentile there are two, and the chance is doubled
/// for that: the percentile and the maximum of the side where the percentile is lower.
PValue test_percentile(const Samples& first, const Samples& second, unsigned percent);

struct Occurrences {
  std::uint64_t count = 0;
  /// Such as the time in which they were counted.
  double exposure = 0;
};

/// The binomial test of whether the occurrences divide as the exposures do.
PValue test_rates(const Occurrences& first, const Occurrences& second);

}  // namespace ringtail::analysis
