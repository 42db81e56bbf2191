#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "protocol/ctf/reader/value.hpp"

namespace ringtail::analysis {

/// Exact counts of the values of a field, in one pass and without knowing their range.
class Histogram {
 public:
  /// Holds every 64-bit integer exactly.
  using Number = long double;

  /// Holds values from `from` up to but not including `to`.
  struct Bucket {
    Number from = 0;
    Number to = 0;
    std::uint64_t count = 0;
  };

  /// Adds a number, or every number in an array.
  void add(const reader::Value& value);
  void add(Number value, bool is_integer);

  /// Of equal width, or doubling in width if that spreads the values better.
  std::vector<Bucket> buckets() const;

  /// As an integer if all values were.
  std::string text(Number value) const;

  std::uint64_t count = 0;
  /// Infinities and NaNs, which are in no other figure.
  std::uint64_t not_finite = 0;
  Number least = 0;
  Number most = 0;
  Number sum = 0;
  bool has_only_integers = true;

 private:
  Number width_ = 0;
  /// By `floor(value / width_)`, and by the end nearer to zero.
  std::map<Number, std::uint64_t> even_;
  std::map<Number, std::uint64_t> doubling_;
};

}  // namespace ringtail::analysis
