#pragma once

// What each thread has done lately, in bounded memory.

#include <algorithm>
#include <span>
#include <vector>

#include "apps/analysis/model/task.hpp"

namespace ringtail::analysis {

/// Short intervals are many and explain little, so they are forgotten sooner than long ones and
/// samples. Each kind is kept for one to two generations.
class History {
 public:
  static constexpr std::size_t kGeneration = 100'000;
  static constexpr std::uint64_t kLongNs = 1'000'000;
  /// A living thread keeps this many intervals, however old.
  static constexpr std::size_t kAlwaysKept = 16;

  /// A time in which a thread had a CPU.
  struct Run {
    Time begin = 0;
    Time end = 0;
    const Task* task = nullptr;
  };

  void add(const Task& task, const Interval& interval) {
    if (interval.state == ThreadState::running) {
      add_run(task, interval);
    }
    of(task).intervals.push_back(interval);
    ++(is_long(interval) ? long_ : short_).count;
    now_ = std::max(now_, interval.end);
  }
  void add(const Task& task, const Sample& sample) {
    of(task).samples.push_back(sample);
    ++long_.count;
    now_ = std::max(now_, sample.time);
  }

  bool is_full() const { return short_.is_full() || long_.is_full(); }
  /// The time of the latest that was added.
  Time now() const { return now_; }
  /// Nothing from this time on is lost by the next `forget`.
  Time horizon() const;
  [[gnu::flatten]] void forget();

  /// Those that overlap the time from `begin` to `end`, in order. Forgotten ones leave holes.
  std::span<const Interval> intervals(const Task& task, Time begin, Time end) const;
  std::span<const Sample> samples(const Task& task, Time begin, Time end) const;
  std::span<const Run> runs(std::uint32_t host, std::uint16_t cpu, Time begin, Time end) const;

 private:
  struct OfTask {
    const Task* task = nullptr;
    std::vector<Interval> intervals;
    std::vector<Sample> samples;
  };
  struct Generation {
    std::size_t count = 0;
    Time since = reader::TimeRange().begin;

    bool is_full() const { return count >= kGeneration; }
    /// If it is full, begins the next and returns when this one began; else the earliest time.
    Time renew(Time now);
  };

  static bool is_long(const auto& interval) {
    return elapsed(interval.begin, interval.end) >= kLongNs;
  }
  OfTask& of(const Task& task) {
    if (task.index >= by_task_.size() || by_task_[task.index].task == nullptr) [[unlikely]] {
      begin_to_keep(task);
    }
    return by_task_[task.index];
  }
  [[gnu::noinline]] void begin_to_keep(const Task& task);
  void add_run(const Task& task, const Interval& interval);

  std::vector<OfTask> by_task_;
  /// The indexes of the tasks of which anything is kept.
  std::vector<std::size_t> kept_;
  /// By host and CPU.
  std::vector<std::vector<std::vector<Run>>> runs_;
  Generation short_;
  Generation long_;
  Time now_ = reader::TimeRange().begin;
};

}  // namespace ringtail::analysis
