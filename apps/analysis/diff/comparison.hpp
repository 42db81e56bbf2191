#pragma once

#include <string>
#include <vector>

#include "apps/analysis/diff/summary.hpp"

namespace ringtail::analysis {

/// A figure that can be compared.
struct Metric {
  enum class Kind : std::uint8_t { percentile, rate, count, mean };
  Kind kind = Kind::percentile;
  unsigned percent = 0;

  /// Such as "p99" or "rate".
  std::string name() const;
  bool applies_to(Topic topic) const;
};

/// In the order in which they are ranked.
enum class Judgement : std::uint8_t {
  changed,
  only_after,
  only_before,
  /// There are too few samples to tell, or lost events could explain it.
  uncertain,
  within_noise,
};

struct Difference {
  Metric metric;
  double before = 0;
  double after = 0;
  PValue p_value;
  Judgement judgement = Judgement::within_noise;

  /// As a fraction of `before`; infinite if that is 0 and `after` is not.
  double change() const;
};

struct ComparedSubject {
  Subject subject;
  std::uint64_t count_before = 0;
  std::uint64_t count_after = 0;
  std::vector<Difference> differences;
  /// The first of those of its differences.
  Judgement judgement = Judgement::within_noise;
};

struct Comparison {
  /// A change by less than the fraction `noise` is within noise, however significant.
  Difference compare(const Subject& subject, const Metric& metric, double noise) const;
  /// The subjects of either trace.
  std::vector<Subject> subjects() const;
  /// By judgement, and then with the largest ratio between the two traces first.
  std::vector<ComparedSubject> rank(double noise) const;

  Summary before;
  Summary after;
};

}  // namespace ringtail::analysis
