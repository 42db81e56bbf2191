#include "apps/analysis/ui/index/state_rows.hpp"

namespace ringtail::analysis::ui {
namespace {

constexpr Code kByInterrupt = 1;
constexpr Code kLacksWakeup = 2;

/// The numbers are kept small, and so their columns narrow.
void write_mark(const SpanMark& mark, Time time, Code* row) {
  row[kMark] = code_of(mark ? static_cast<Time>(Code(time) - Code(mark.begin)) : 0);
  row[kMark + 1] = static_cast<std::uint32_t>(mark.stream + 1);
  row[kMark + 2] = mark.thread;
  row[kMark + 3] = mark.name;
}

}  // namespace

void write_cells(const Interval& interval, Code* row) {
  row[kOther] = interval.other != nullptr ? interval.other->index + 1 : 0;
  row[kStack] = interval.stack;
  row[kCall] = interval.call;
  row[kCpu] = static_cast<std::uint16_t>(interval.cpu + 1);
  row[kState] = static_cast<Code>(interval.state);
  row[kWakeFlags] = (interval.is_woken_by_interrupt ? kByInterrupt : 0) |
                    (interval.lacks_wakeup ? kLacksWakeup : 0);
  write_mark(interval.span, interval.begin, row);
}

void write_cells(const Sample& sample, Code* row) {
  write_cells(
      Interval{
          .begin = sample.time, .stack = sample.stack, .call = sample.call, .span = sample.span},
      row);
  row[kOther] = sample.period;
}

StateReader::StateReader(const Store& store, const Part& part, const Tasks& tasks, Time origin)
    : tasks_(tasks), origin_(origin) {
  for (std::uint32_t column = 0; column < kStateColumns; ++column) {
    cells_[column] = store.cells(part, column);
  }
}

SpanMark StateReader::mark(std::size_t row) const {
  if (cells_[kMark + 1][row] == 0) {
    return {};
  }
  const Time time = origin_ + signed_of(cells_[kTime][row]);
  return {static_cast<Time>(Code(time) - Code(signed_of(cells_[kMark][row]))),
          static_cast<std::uint32_t>(cells_[kMark + 1][row] - 1),
          static_cast<std::uint32_t>(cells_[kMark + 2][row]),
          static_cast<std::uint32_t>(cells_[kMark + 3][row])};
}

Interval StateReader::interval(std::size_t row) const {
  const Time begin = origin_ + signed_of(cells_[kTime][row]);
  const Code other = cells_[kOther][row];
  return {begin,
          begin + static_cast<Time>(cells_[kDuration][row]),
          other != 0 ? &tasks_.all()[other - 1] : nullptr,
          static_cast<StackId>(cells_[kStack][row]),
          static_cast<CallId>(cells_[kCall][row]),
          static_cast<std::uint16_t>(cells_[kCpu][row] - 1),
          static_cast<ThreadState>(cells_[kState][row]),
          (cells_[kWakeFlags][row] & kByInterrupt) != 0,
          (cells_[kWakeFlags][row] & kLacksWakeup) != 0,
          mark(row)};
}

Sample StateReader::sample(std::size_t row) const {
  return {origin_ + signed_of(cells_[kTime][row]), cells_[kOther][row],
          static_cast<StackId>(cells_[kStack][row]), static_cast<CallId>(cells_[kCall][row]),
          mark(row)};
}

}  // namespace ringtail::analysis::ui
