#include "apps/analysis/model/history.hpp"

#include <utility>

namespace ringtail::analysis {
namespace {

template <class T>
void release_spare_room(std::vector<T>& items) {
  if (items.capacity() > 4 * items.size()) {
    items.shrink_to_fit();
  }
}

template <class T>
std::span<const T> overlapping(const std::vector<T>& all, Time begin, Time end) {
  if (all.empty() || all.back().end <= begin) {
    return {};
  }
  // Most questions are about the latest few.
  std::size_t count = 4;
  while (count < all.size() && all[all.size() - count].end > begin) {
    count *= 4;
  }
  const auto first =
      std::ranges::upper_bound(all.end() - static_cast<std::ptrdiff_t>(std::min(count, all.size())),
                               all.end(), begin, {}, &T::end);
  return {first, all.back().begin < end
                     ? all.end()
                     : std::ranges::lower_bound(first, all.end(), end, {}, &T::begin)};
}

}  // namespace

Time History::Generation::renew(Time now) {
  if (!is_full()) {
    return reader::TimeRange().begin;
  }
  count = 0;
  return std::exchange(since, now);
}

Time History::horizon() const {
  return std::max(Generation(short_).renew(now_), Generation(long_).renew(now_));
}

void History::forget() {
  const Time short_horizon = short_.renew(now_);
  const Time long_horizon = long_.renew(now_);
  const auto is_old = [&](const auto& each) {
    return each.end < (is_long(each) ? long_horizon : short_horizon);
  };
  for (auto& of_host : runs_) {
    for (std::vector<Run>& runs : of_host) {
      std::erase_if(runs, is_old);
      release_spare_room(runs);
    }
  }
  std::erase_if(kept_, [&](std::size_t index) {
    auto& [task, intervals, samples] = by_task_[index];
    const auto last = intervals.end() - static_cast<std::ptrdiff_t>(std::min(
                                            intervals.size(), task->has_ended ? 0 : kAlwaysKept));
    intervals.erase(std::remove_if(intervals.begin(), last, is_old), last);
    samples.erase(samples.begin(),
                  std::ranges::lower_bound(samples, long_horizon, {}, &Sample::time));
    release_spare_room(intervals);
    release_spare_room(samples);
    task = intervals.empty() && samples.empty() ? nullptr : task;
    return task == nullptr;
  });
}

std::span<const Interval> History::intervals(const Task& task, Time begin, Time end) const {
  return task.index < by_task_.size() ? overlapping(by_task_[task.index].intervals, begin, end)
                                      : std::span<const Interval>();
}

std::span<const History::Run> History::runs(std::uint32_t host, std::uint16_t cpu, Time begin,
                                            Time end) const {
  return host < runs_.size() && cpu < runs_[host].size() ? overlapping(runs_[host][cpu], begin, end)
                                                         : std::span<const Run>();
}

std::span<const Sample> History::samples(const Task& task, Time begin, Time end) const {
  if (task.index >= by_task_.size()) {
    return {};
  }
  const std::vector<Sample>& all = by_task_[task.index].samples;
  if (all.empty() || all.back().time < begin) {
    return {};
  }
  const auto first = std::ranges::lower_bound(all, begin, {}, &Sample::time);
  return {first, std::ranges::lower_bound(first, all.end(), end, {}, &Sample::time)};
}

void History::add_run(const Task& task, const Interval& interval) {
  if (task.host >= runs_.size() || interval.cpu >= runs_[task.host].size()) [[unlikely]] {
    runs_.resize(std::max<std::size_t>(runs_.size(), task.host + 1));
    runs_[task.host].resize(interval.cpu + 1);
  }
  std::vector<Run>& runs = runs_[task.host][interval.cpu];
  if (runs.empty() || runs.back().end <= interval.begin) {
    runs.push_back({interval.begin, interval.end, &task});
  }
}

void History::begin_to_keep(const Task& task) {
  by_task_.resize(std::max(by_task_.size(), task.index + 1));
  by_task_[task.index].task = &task;
  kept_.push_back(task.index);
}

}  // namespace ringtail::analysis
