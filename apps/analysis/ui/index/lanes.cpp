#include "apps/analysis/ui/index/lanes.hpp"

#include <algorithm>

namespace ringtail::analysis::ui {

std::uint32_t Lanes::add(const Lane& lane) {
  all.push_back(lane);
  return static_cast<std::uint32_t>(all.size() - 1);
}

std::uint32_t Lanes::add_thread(const Thread& thread) {
  of_thread_.resize(std::max(of_thread_.size(), thread.index + 1), kNone);
  return of_thread_[thread.index] = add({.thread = &thread});
}

std::uint32_t& Lanes::slot_of(std::uint32_t lane, std::int32_t row) {
  std::vector<std::uint32_t>& known = all[lane].tracks;
  const auto place = static_cast<std::size_t>(row - kSchedulerRow);
  known.resize(std::max(known.size(), place + 1), kNone);
  return known[place];
}

std::uint32_t Lanes::add_track(std::uint32_t lane, std::int32_t row) {
  tracks.push_back({lane, row});
  return slot_of(lane, row) = static_cast<std::uint32_t>(tracks.size() - 1);
}

std::uint32_t Lanes::track(const Task& task) {
  if (task.index >= track_of_task_.size()) {
    track_of_task_.resize(task.index + 1, kNone);
  }
  std::uint32_t& known = track_of_task_[task.index];
  if (known == kNone) {
    known = static_cast<std::uint32_t>(tracks.size());
    tracks.push_back({.row = kStateRow});
  }
  return known;
}

void Lanes::place_tasks(const Tasks& tasks) {
  for (std::size_t index = 0; index < track_of_task_.size(); ++index) {
    if (const std::uint32_t states = track_of_task_[index]; states != kNone) {
      const Task& task = tasks.all()[index];
      const std::uint32_t lane = task.thread != nullptr ? of(*task.thread) : add({});
      all[lane].task = &task;
      tracks[states].lane = lane;
      slot_of(lane, kStateRow) = states;
    }
  }
}

std::uint32_t Lanes::find(const Task& task) const {
  const bool has_states = task.index < track_of_task_.size() && track_of_task_[task.index] != kNone;
  if (has_states) {
    return tracks[track_of_task_[task.index]].lane;
  }
  return task.thread != nullptr ? find(*task.thread) : kNone;
}

}  // namespace ringtail::analysis::ui
