#pragma once

// A regression that someone has stated, such as "web:request p99 +10%".

#include <string>
#include <vector>

#include "apps/analysis/diff/comparison.hpp"

namespace ringtail::analysis {

/// A figure that is beyond a condition's limit.
struct Excess {
  std::string condition;
  Subject subject;
  Difference difference;

  /// Only noise excuses it, so that too short a run does not pass unnoticed.
  bool fails() const { return difference.judgement != Judgement::within_noise; }
};

struct Condition {
  /// "NAME FIGURE CHANGE". The name is a pattern, and may have spaces.
  static Result<Condition> parse(std::string_view text);

  /// Fails if the traces have nothing to check it on.
  Result<std::vector<Excess>> check(const Comparison& comparison) const;

  std::string text;
  std::string pattern;
  Metric metric;
  bool is_rise = true;
  bool is_relative = true;
  /// A fraction, or in the unit of the figure.
  double limit = 0;
};

/// "5%" or "2.5" as a fraction.
Result<double> parse_percentage(std::string_view text);

}  // namespace ringtail::analysis
