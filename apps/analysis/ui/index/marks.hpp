#pragma once

// Rows that are too small to tell apart on a screen, joined into marks.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis::ui {

/// One row, or several of one track that end in the same bin of time.
struct Mark {
  Time begin = 0;
  Time end = 0;
  /// The sum of their durations.
  std::uint64_t busy = 0;
  std::uint64_t count = 1;
  std::uint32_t track = 0;
  /// Of the longest.
  std::uint32_t name = 0;
};

/// Bins are 2^shift ns long and begin at multiples of that, so coarser bins hold finer ones whole
/// and marks do not flicker as a view moves.
struct Bins {
  /// The finest for which the time from `begin` to `end` is less than `most` bins long.
  static Bins covering(Time begin, Time end, std::uint64_t most);

  /// Of a time outside them, the nearest.
  std::size_t of(Time time) const {
    return static_cast<std::size_t>(std::clamp<Time>((time >> shift) - first, 0, count - 1));
  }
  Time start(std::size_t bin) const { return (first + static_cast<Time>(bin)) * length(); }
  Time length() const { return Time{1} << shift; }
  std::size_t size() const { return static_cast<std::size_t>(count); }

  unsigned shift = 0;
  Time first = 0;
  Time count = 1;
};

class MarkJoiner {
 public:
  explicit MarkJoiner(const Bins& bins) : bins_(bins) {}

  [[gnu::always_inline]] void add(const Mark& mark) {
    if (mark.count == 1 && mark.end - mark.begin > bins_.length()) [[unlikely]] {
      return marks_.push_back(mark);
    }
    if (mark.track >= cells_.size() || cells_[mark.track].empty()) [[unlikely]] {
      add_track(mark.track);
    }
    Cell& cell = cells_[mark.track][bins_.of(mark.end)];
    cell.begin = std::min(cell.begin, mark.begin);
    cell.end = std::max(cell.end, mark.end);
    cell.busy += mark.busy;
    cell.count += mark.count;
    if (mark.busy >= cell.longest) {
      cell.longest = mark.busy;
      cell.name = mark.name;
    }
  }

  /// In no order.
  std::vector<Mark> finish();

 private:
  struct Cell {
    Time begin = INT64_MAX;
    Time end = INT64_MIN;
    std::uint64_t busy = 0;
    std::uint64_t count = 0;
    std::uint64_t longest = 0;
    std::uint32_t name = 0;
  };

  [[gnu::noinline]] void add_track(std::uint32_t track);

  const Bins bins_;
  /// By track and bin.
  std::vector<std::vector<Cell>> cells_;
  std::vector<Mark> marks_;
};

}  // namespace ringtail::analysis::ui
