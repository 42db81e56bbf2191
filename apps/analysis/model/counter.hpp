#pragma once

#include <string>
#include <vector>

#include "apps/analysis/model/threads.hpp"
#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis {

/// The figures of one counter in one process. A value holds until the next one.
class Counter {
 public:
  /// Holds every 64-bit integer exactly.
  using Number = long double;

  Counter(std::string counter_name, const Process& owner)
      : name(std::move(counter_name)), process(&owner) {}

  /// Takes the values in order of time.
  void add(Time time, const reader::Value& value);

  /// Over the time from the first value to the last.
  double mean() const;
  /// The means of up to 32 successive stretches with equally many values, and at least 16 if there
  /// are enough values. Unlike single values, they hardly depend on each other.
  std::vector<double> stretch_means() const;

  /// As an integer if all values were.
  std::string text(Number value) const;

  std::string name;
  const Process* process;
  std::uint64_t count = 0;
  /// Infinities and NaNs, which are in no other figure.
  std::uint64_t not_finite = 0;
  Number least = 0;
  Number most = 0;
  Number last = 0;

 private:
  static constexpr std::size_t kMostStretches = 32;

  struct Stretch {
    /// The sum of each value times how long it held.
    Number area = 0;
    Number time = 0;

    Stretch operator+(const Stretch& other) const { return {area + other.area, time + other.time}; }
  };

  std::vector<Stretch> stretches_;
  std::uint64_t values_per_stretch_ = 1;
  Time last_time_ = 0;
  bool has_only_integers_ = true;
};

}  // namespace ringtail::analysis
