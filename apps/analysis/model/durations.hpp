#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace ringtail::analysis {

/// Any number of durations in bounded memory. The count, total and extremes are exact. So are
/// percentiles of up to `kExactCount` values; those of more are within 0.4%.
class Durations {
 public:
  static constexpr std::size_t kExactCount = 1000;

  void add(std::uint64_t value) {
    ++count_;
    total_ += value;
    least_ = std::min(least_, value);
    most_ = std::max(most_, value);
    if (const std::size_t place = bucket_of(value) - first_bucket_; place < buckets_.size()) {
      ++buckets_[place];
    } else {
      add_slowly(value);
    }
  }

  std::uint64_t count() const { return count_; }
  std::uint64_t total() const { return total_; }
  std::uint64_t least() const { return count_ == 0 ? 0 : least_; }
  std::uint64_t most() const { return most_; }
  bool is_exact() const { return buckets_.empty(); }

  /// The least value that `percent` of all are at or below.
  std::uint64_t percentile(unsigned percent) const;

  struct Bar {
    /// Holds values from `from` up to the next bar's.
    std::uint64_t from = 0;
    std::uint64_t count = 0;
  };
  /// Exact counts from the least value to the most, four bars for each doubling, and an empty last.
  std::vector<Bar> bars() const;
  /// The counts within the precision of percentiles, in no order. A `from` may be repeated.
  std::vector<Bar> buckets() const;

 private:
  /// Each doubling has 2^kPrecision buckets.
  static constexpr unsigned kPrecision = 7;

  static std::size_t bucket_of(std::uint64_t value, unsigned precision = kPrecision) {
    const unsigned shift = 63 - std::countl_zero(value >> precision | 1);
    return (std::size_t{shift} << precision) + (value >> shift);
  }
  static std::uint64_t start_of(std::size_t bucket, unsigned precision = kPrecision);
  void add_slowly(std::uint64_t value);
  void add_to_bucket(std::uint64_t value);

  std::uint64_t count_ = 0;
  std::uint64_t total_ = 0;
  std::uint64_t least_ = ~std::uint64_t{0};
  std::uint64_t most_ = 0;
  std::size_t first_bucket_ = 0;
  std::vector<std::uint64_t> buckets_;
  std::vector<std::uint64_t> values_;
};

}  // namespace ringtail::analysis
