#include "apps/analysis/model/durations.hpp"

#include <utility>

namespace ringtail::analysis {

std::uint64_t Durations::start_of(std::size_t bucket, unsigned precision) {
  const std::size_t shift = std::max<std::size_t>(bucket >> precision, 1) - 1;
  return std::uint64_t{bucket - (shift << precision)} << shift;
}

void Durations::add_slowly(std::uint64_t value) {
  if (count_ <= kExactCount) {
    values_.push_back(value);
    return;
  }
  for (const std::uint64_t earlier : std::exchange(values_, {})) {
    add_to_bucket(earlier);
  }
  add_to_bucket(value);
}

void Durations::add_to_bucket(std::uint64_t value) {
  const std::size_t bucket = bucket_of(value);
  if (buckets_.empty() || bucket < first_bucket_) {
    buckets_.insert(buckets_.begin(), buckets_.empty() ? 0 : first_bucket_ - bucket, 0);
    first_bucket_ = bucket;
  }
  buckets_.resize(std::max(buckets_.size(), bucket - first_bucket_ + 1));
  ++buckets_[bucket - first_bucket_];
}

std::uint64_t Durations::percentile(unsigned percent) const {
  std::uint64_t rank = std::max<std::uint64_t>((count_ * percent + 99) / 100, 1);
  if (!values_.empty()) {
    std::vector<std::uint64_t> sorted = values_;
    std::ranges::sort(sorted);
    return sorted[rank - 1];
  }
  for (std::size_t place = 0; place < buckets_.size(); rank -= buckets_[place++]) {
    if (rank <= buckets_[place]) {
      const std::uint64_t start = start_of(first_bucket_ + place);
      const std::uint64_t width = start_of(first_bucket_ + place + 1) - start;
      return std::clamp(start + width / 2, least_, most_);
    }
  }
  return 0;
}

std::vector<Durations::Bar> Durations::buckets() const {
  std::vector<Bar> result;
  result.reserve(values_.size() + buckets_.size());
  for (const std::uint64_t value : values_) {
    result.push_back({start_of(bucket_of(value)), 1});
  }
  for (std::size_t place = 0; place < buckets_.size(); ++place) {
    if (buckets_[place] > 0) {
      result.push_back({start_of(first_bucket_ + place), buckets_[place]});
    }
  }
  return result;
}

std::vector<Durations::Bar> Durations::bars() const {
  constexpr unsigned precision = 2;
  const std::size_t first = bucket_of(least(), precision);
  std::vector<Bar> result;
  for (std::size_t bar = first; bar <= bucket_of(most_, precision) + 1; ++bar) {
    result.push_back({start_of(bar, precision)});
  }
  for (const Bar& bucket : buckets()) {
    result[bucket_of(bucket.from, precision) - first].count += bucket.count;
  }
  return result;
}

}  // namespace ringtail::analysis
