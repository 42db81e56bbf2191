#pragma once

// The lanes of the timeline, and the tracks in them that rows are drawn on.

#include <vector>

#include "apps/analysis/model/tasks.hpp"

namespace ringtail::analysis::ui {

inline constexpr std::uint32_t kNone = UINT32_MAX;

/// The rows of a lane. Those of spans count from 0, and a CPU's runs are in the first.
inline constexpr std::int32_t kEventRow = -1;
inline constexpr std::int32_t kStateRow = -2;
inline constexpr std::int32_t kSchedulerRow = -3;

struct Lane {
  enum class Kind : std::uint8_t {
    /// The spans of one name and process that do not nest on a thread.
    overlaps,
    counter,
    thread,
    cpu,
  };

  Kind kind = Kind::thread;
  /// For a thread, either may be null. The first two kinds have some thread of their process.
  const Thread* thread = nullptr;
  const Task* task = nullptr;
  /// Of the spans or the counter; `kNone` for the spans of all names that got no lane.
  std::uint32_t name = kNone;
  /// Of a CPU.
  std::uint32_t host = 0;
  std::uint32_t cpu = 0;

  /// How busy it is: the events that are not the kernel's, all but the scheduler's, and its time on
  /// a CPU.
  std::uint64_t program_events = 0;
  std::uint64_t events = 0;
  std::uint64_t running = 0;
  /// Of any kind.
  bool has_events = false;
  /// Whether its spans would all be on their threads, but for a loss.
  bool is_for_loss = false;

  /// By row from `kSchedulerRow` on; `kNone` where nothing is.
  std::vector<std::uint32_t> tracks;
};

struct Track {
  std::uint32_t lane = kNone;
  std::int32_t row = 0;
};

class Lanes {
 public:
  std::uint32_t add(const Lane& lane);

  /// Adds it if it is new, as do the next two.
  [[gnu::always_inline]] std::uint32_t of(const Thread& thread) {
    const std::uint32_t known = find(thread);
    return known != kNone ? known : add_thread(thread);
  }
  [[gnu::always_inline]] std::uint32_t track(std::uint32_t lane, std::int32_t row) {
    const std::vector<std::uint32_t>& known = all[lane].tracks;
    const auto place = static_cast<std::size_t>(row - kSchedulerRow);
    return place < known.size() && known[place] != kNone ? known[place] : add_track(lane, row);
  }
  /// For its states. The track has no lane until `place_tasks`.
  std::uint32_t track(const Task& task);

  /// At the end of a pass, when it is known which thread each task is.
  void place_tasks(const Tasks& tasks);

  /// Each may be `kNone`.
  std::uint32_t find(const Thread& thread) const {
    return thread.index < of_thread_.size() ? of_thread_[thread.index] : kNone;
  }
  std::uint32_t find(const Task& task) const;

  std::vector<Lane> all;
  std::vector<Track> tracks;

 private:
  [[gnu::noinline]] std::uint32_t add_thread(const Thread& thread);
  [[gnu::noinline]] std::uint32_t add_track(std::uint32_t lane, std::int32_t row);
  std::uint32_t& slot_of(std::uint32_t lane, std::int32_t row);

  std::vector<std::uint32_t> of_thread_;
  std::vector<std::uint32_t> track_of_task_;
};

}  // namespace ringtail::analysis::ui
