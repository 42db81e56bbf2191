#pragma once

// When each thread was inside the chosen spans.

#include <vector>

#include "apps/analysis/model/model.hpp"

namespace ringtail::analysis {

/// Whether a span is chosen is known only at its end, so what happened inside it takes a second
/// pass. Memory is bounded by covering only as long a window of time as fits.
class SpanTimes {
 public:
  /// Reads the model for a window that begins as `wanted` does. Functions and system calls count
  /// only if a pattern chooses them.
  static SpanTimes read(Model& model, reader::TimeRange wanted, std::size_t most = 2'000'000);

  /// How much of the time from `begin` up to `end` the task was inside any, within the window.
  std::uint64_t overlap(const Task& task, Time begin, Time end) const;

  /// Without its end.
  reader::TimeRange window;
  /// Of the whole trace: the chosen spans, and those of which some time is on no known thread.
  std::uint64_t span_count = 0;
  std::uint64_t unplaced_count = 0;

 private:
  class Gatherer;
  struct Stretch {
    std::size_t task;
    Time begin;
    Time end;

    auto operator<=>(const Stretch&) const = default;
  };

  void merge();

  /// After `merge`, sorted and apart.
  std::vector<Stretch> stretches_;
};

}  // namespace ringtail::analysis
