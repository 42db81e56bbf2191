#pragma once

// As much of a trace as a page can hold: counts of everything, and a bounded choice in detail.

#include <cstdint>
#include <string>
#include <vector>

#include "apps/analysis/model/statistics.hpp"

namespace ringtail::analysis {

/// Times are nanoseconds after the first event.
struct Timeline {
  static constexpr std::size_t kMostLanes = 1000;
  static constexpr std::size_t kMostRows = 48;
  static constexpr std::size_t kMostGaps = 2000;
  static constexpr std::size_t kRateBins = 4096;

  struct Lane {
    const Thread* thread = nullptr;
    /// Whether it is not the thread's, but has the spans of its process that do not nest.
    bool has_overlaps = false;
    /// The count of all its events, in bins of equal length.
    std::vector<std::uint32_t> activity;
  };
  struct Slice {
    /// Negative if it began before the range, or before what the trace still holds.
    std::int64_t begin = 0;
    std::uint64_t duration = 0;
    std::uint32_t lane = 0;
    std::uint32_t row = 0;
    bool is_unfinished = false;
    std::string fields;
  };
  struct Instant {
    std::uint64_t time = 0;
    std::uint32_t lane = 0;
    std::string fields;
  };
  struct Loss {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    LossTotals lost;
  };

  /// The busiest threads, and then what else the spans need.
  std::vector<Lane> lanes;
  /// The count of all events in each of `kRateBins`.
  std::vector<std::uint64_t> rate;
  /// In the order of `Statistics::by_span`: the longest of each name.
  std::vector<std::vector<Slice>> slices;
  /// In the order of `Statistics::by_event`: an even sample of each name that is no end of a span.
  std::vector<std::vector<Instant>> instants;
  /// How many there were to choose from.
  std::uint64_t slice_count = 0;
  std::uint64_t instant_count = 0;
  /// Neighbours are joined once there are many.
  std::vector<Loss> gaps;
};

/// Reads the model again, and keeps about `most` spans and as many other events. Each name has an
/// equal share of that, and what rare names leave goes to the others.
Timeline collect_timeline(Model& model, const Statistics& statistics, std::size_t most);

}  // namespace ringtail::analysis
