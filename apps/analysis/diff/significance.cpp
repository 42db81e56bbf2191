#include "apps/analysis/diff/significance.hpp"

#include <algorithm>
#include <cmath>

namespace ringtail::analysis {
namespace {

double log_of_choices(double from, double chosen) {
  return std::lgamma(from + 1) - std::lgamma(chosen + 1) - std::lgamma(from - chosen + 1);
}

/// Twice the chance of an outcome at least as far from the mean, on its side.
template <class LogOfChance>
double two_sided_tail(double outcome, double mean, double least, double most, LogOfChance chance) {
  const double step = outcome < mean ? -1 : 1;
  double sum = 0;
  for (auto left = static_cast<std::uint64_t>(step < 0 ? outcome - least : most - outcome) + 1;
       left > 0 && sum < 0.5; --left, outcome += step) {
    const double term = std::exp(chance(outcome));
    sum += term;
    if (term <= sum * 1e-9) {
      break;
    }
  }
  return std::min(2 * sum, 1.0);
}

double count_above(const Samples& samples, double cut) {
  std::uint64_t count = 0;
  for (auto sample = samples.upper_bound(cut); sample != samples.end(); ++sample) {
    count += sample->second;
  }
  return static_cast<double>(count);
}

double count_all(const Samples& samples) { return count_above(samples, -HUGE_VAL); }

double percentile_of(const Samples& samples, unsigned percent) {
  double left = count_all(samples) * percent / 100;
  for (const auto& [value, count] : samples) {
    if (left -= static_cast<double>(count); left <= 0) {
      return value;
    }
  }
  return samples.rbegin()->first;
}

double test_cut(const Samples& first, const Samples& second, double cut) {
  const double in_first = count_all(first);
  const double in_second = count_all(second);
  const double all = in_first + in_second;
  const double outcome = count_above(first, cut);
  const double above = outcome + count_above(second, cut);
  return two_sided_tail(outcome, above * in_first / all, std::max(above - in_second, 0.0),
                        std::min(above, in_first), [&](double count) {
                          return log_of_choices(in_first, count) +
                                 log_of_choices(in_second, above - count) -
                                 log_of_choices(all, above);
                        });
}

/// Just above or just below the median, whichever halves the samples better if many are equal.
double middle_cut(Samples both, const Samples& second) {
  for (const auto& [value, count] : second) {
    both[value] += count;
  }
  const double median = percentile_of(both, 50);
  const double below = std::nextafter(median, -HUGE_VAL);
  const double half = count_all(both) / 2;
  return count_above(both, below) - half < half - count_above(both, median) ? below : median;
}

}  // namespace

PValue test_percentile(const Samples& first, const Samples& second, unsigned percent) {
  const double cuts = percent == 50 ? 1 : 2;
  const double orders = log_of_choices(count_all(first) + count_all(second), count_all(first));
  if (2 * cuts * std::exp(-orders) >= kSignificance) {
    return std::nullopt;
  }
  if (percent == 50) {
    return test_cut(first, second, middle_cut(first, second));
  }
  const Samples& lower =
      percentile_of(first, percent) <= percentile_of(second, percent) ? first : second;
  return std::min(cuts * std::min(test_cut(first, second, percentile_of(lower, percent)),
                                  test_cut(first, second, lower.rbegin()->first)),
                  1.0);
}

PValue test_rates(const Occurrences& first, const Occurrences& second) {
  if (first.exposure <= 0 || second.exposure <= 0) {
    return std::nullopt;
  }
  const auto all = static_cast<double>(first.count + second.count);
  const double share = first.exposure / (first.exposure + second.exposure);
  if (2 * std::pow(std::min(share, 1 - share), all) >= kSignificance) {
    return std::nullopt;
  }
  return two_sided_tail(static_cast<double>(first.count), all * share, 0, all, [&](double count) {
    return log_of_choices(all, count) + count * std::log(share) +
           (all - count) * std::log1p(-share);
  });
}

}  // namespace ringtail::analysis
