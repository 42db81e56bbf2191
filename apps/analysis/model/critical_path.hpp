#pragma once

// Reading the history: what a thread did in some time, and whom it waited for.

#include <cstdint>
#include <vector>

#include "apps/analysis/model/explanation.hpp"
#include "apps/analysis/model/history.hpp"
#include "apps/analysis/model/legs.hpp"
#include "apps/analysis/model/sites.hpp"

namespace ringtail::analysis {

/// A wait that another thread ended is put down to what that thread did meanwhile, and its waits in
/// turn to their wakers. So each moment gets one first cause.
class CriticalPath {
 public:
  /// A longer chain ends in the wait that it has come to.
  static constexpr std::size_t kMostHops = 64;

  CriticalPath(const History& history, Stacks& stacks) : history_(history), sites_(stacks) {}

  /// Adds exactly the leg's time. What the history lacks is unknown.
  void add(const Leg& leg, Causes& causes);
  /// The same, and follows its waits until `steps` intervals and samples of others have been read.
  void add(const Leg& leg, Explanation& explanation, std::uint64_t& steps);

 private:
  /// Calls `visit(interval, begin, end)` for those with a known state, cut to the given time.
  template <class Visit>
  void for_each_interval(const Task& task, Time begin, Time end, Visit visit) const;
  void add_wait(const Task* task, const Interval& wait, Time begin, Time end, Waits& waits);
  /// Puts a wait for a CPU down to the threads that had it.
  void add_rivals(const Task& task, const Interval& wait, Time begin, Time end, Waits& waits);
  /// False, and nothing is spent, if there are too few steps left.
  bool spend(std::size_t steps);
  void follow(const Task& task, Time begin, Time end, Waits& waits);
  void add_first_cause(const Interval& interval, Time begin, Time end, Waits& waits);

  const History& history_;
  Sites sites_;
  /// The threads that lead to the one that is being followed, and that one.
  std::vector<Hop> path_;
  std::uint64_t steps_ = 0;
};

}  // namespace ringtail::analysis
