#pragma once

// The model's intervals and samples as rows, and back.

#include "apps/analysis/model/tasks.hpp"
#include "apps/analysis/ui/index/shapes.hpp"

namespace ringtail::analysis::ui {

/// One more than the index of `Interval::other`, or a sample's period.
inline constexpr std::uint32_t kOther = 5;
inline constexpr std::uint32_t kStack = 6;
inline constexpr std::uint32_t kCall = 7;
inline constexpr std::uint32_t kCpu = 8;
inline constexpr std::uint32_t kState = 9;
inline constexpr std::uint32_t kWakeFlags = 10;
/// The four members of a `SpanMark`.
inline constexpr std::uint32_t kMark = 11;
inline constexpr std::uint32_t kStateColumns = 15;

/// Each sets the cells from `kOther` on.
void write_cells(const Interval& interval, Code* row);
void write_cells(const Sample& sample, Code* row);

/// Reads the rows of a part of states or samples, with the trace's own times.
class StateReader {
 public:
  StateReader(const Store& store, const Part& part, const Tasks& tasks, Time origin);

  const Task& task(std::size_t row) const { return tasks_.all()[cells_[kOwner][row]]; }
  Interval interval(std::size_t row) const;
  Sample sample(std::size_t row) const;

 private:
  SpanMark mark(std::size_t row) const;

  const Tasks& tasks_;
  Time origin_;
  Cells cells_[kStateColumns];
};

}  // namespace ringtail::analysis::ui
