#include "apps/analysis/model/counter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ringtail::analysis {
namespace {

Counter::Number number_in(const reader::Value& value) {
  if (value.type->kind == reader::Kind::real) {
    return value.real();
  }
  return value.type->is_signed ? Counter::Number(static_cast<std::int64_t>(value.integer()))
                               : Counter::Number(value.integer());
}

}  // namespace

void Counter::add(Time time, const reader::Value& value) {
  const Number number = number_in(value);
  has_only_integers_ = has_only_integers_ && value.type->kind == reader::Kind::integer;
  if (!std::isfinite(number)) {
    ++not_finite;
    return;
  }
  if (count > 0) {
    if ((count - 1) / values_per_stretch_ == kMostStretches) {
      for (std::size_t index = 0; index < kMostStretches / 2; ++index) {
        stretches_[index] = stretches_[2 * index] + stretches_[2 * index + 1];
      }
      stretches_.resize(kMostStretches / 2);
      values_per_stretch_ *= 2;
    }
    stretches_.resize((count - 1) / values_per_stretch_ + 1);
    const auto held = static_cast<Number>(elapsed(last_time_, time));
    stretches_.back() = stretches_.back() + Stretch{last * held, held};
  }
  least = count == 0 ? number : std::min(least, number);
  most = count == 0 ? number : std::max(most, number);
  last = number;
  last_time_ = time;
  ++count;
}

double Counter::mean() const {
  const Stretch all = std::accumulate(stretches_.begin(), stretches_.end(), Stretch{});
  return static_cast<double>(all.time > 0 ? all.area / all.time : last);
}

std::vector<double> Counter::stretch_means() const {
  std::vector<double> means;
  for (const Stretch& stretch : stretches_) {
    if (stretch.time > 0) {
      means.push_back(static_cast<double>(stretch.area / stretch.time));
    }
  }
  return means;
}

std::string Counter::text(Number value) const {
  return has_only_integers_ ? fmt::format("{:.0f}", value)
                            : fmt::format("{}", static_cast<double>(value));
}

}  // namespace ringtail::analysis
