#include "apps/analysis/model/histogram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ringtail::analysis {
namespace {

constexpr int kMostEvenBuckets = 24;
/// Enough for zero and every 64-bit integer.
constexpr std::size_t kMostDoublingBuckets = 65;

struct NumberCollector : reader::Visitor {
  Histogram& histogram;

  void integer(const reader::Type& type, std::uint64_t value) {
    histogram.add(type.is_signed ? Histogram::Number(static_cast<std::int64_t>(value))
                                 : Histogram::Number(value),
                  true);
  }
  void real(const reader::Type& /*type*/, double value) { histogram.add(value, false); }
};

Histogram::Number power_of_two_within(Histogram::Number value) {
  return value == 0 ? 0 : std::copysign(std::ldexp(1.0L, std::ilogb(value)), value);
}

std::uint64_t fullest(const std::map<Histogram::Number, std::uint64_t>& buckets) {
  return std::ranges::max_element(buckets, {}, [](const auto& each) { return each.second; })
      ->second;
}

}  // namespace

void Histogram::add(const reader::Value& value) {
  NumberCollector collector{{}, *this};
  value.visit(collector);
}

void Histogram::add(Number value, bool is_integer) {
  has_only_integers = has_only_integers && is_integer;
  if (!std::isfinite(value)) {
    ++not_finite;
    return;
  }
  if (count++ == 0) {
    least = most = value;
    // As narrow as the first value can tell apart; buckets only ever merge.
    width_ = is_integer ? 1 : std::max(std::abs(power_of_two_within(value)) * 0x1p-52L, 0x1p-1074L);
  }
  least = std::min(least, value);
  most = std::max(most, value);
  sum += value;
  while (std::floor(most / width_) - std::floor(least / width_) >= kMostEvenBuckets) {
    width_ *= 2;
    std::map<Number, std::uint64_t> merged;
    for (const auto& [place, held] : even_) {
      merged[std::floor(place / 2)] += held;
    }
    even_ = std::move(merged);
  }
  ++even_[std::floor(value / width_)];
  ++doubling_[power_of_two_within(value)];
}

std::vector<Histogram::Bucket> Histogram::buckets() const {
  std::vector<Bucket> result;
  if (count == 0) {
    return result;
  }
  if (least >= 0 && doubling_.size() <= kMostDoublingBuckets && fullest(even_) > count / 2 &&
      fullest(doubling_) < fullest(even_)) {
    for (const auto& [from, held] : doubling_) {
      const Number after_zero = has_only_integers ? 1 : doubling_.upper_bound(0)->first;
      result.push_back({from, from == 0 ? after_zero : from * 2, held});
    }
    return result;
  }
  const Number first = even_.begin()->first;
  for (int step = 0; step <= static_cast<int>(even_.rbegin()->first - first); ++step) {
    const Number place = first + static_cast<Number>(step);
    const auto found = even_.find(place);
    result.push_back(
        {place * width_, (place + 1) * width_, found == even_.end() ? 0 : found->second});
  }
  return result;
}

std::string Histogram::text(Number value) const {
  if (has_only_integers) {
    return fmt::format("{:.0f}", value);
  }
  // The end of the last bucket may be just beyond the largest double.
  const auto narrow = static_cast<double>(value);
  return std::isfinite(narrow) ? fmt::format("{}", narrow) : fmt::format("{:.17g}", value);
}

}  // namespace ringtail::analysis
