#pragma once

// What the pthread events of a trace say about each mutex: who waited, who held it, and where.

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/origin.hpp"

namespace ringtail::analysis {

struct LockRole {
  enum class Step : std::uint8_t { request, acquire, attempt, unlock, suspend, resume };

  Step step = Step::request;
  const reader::Field* mutex = nullptr;
  /// These may be null.
  const reader::Field* status = nullptr;
  const reader::Field* stack = nullptr;

  /// Nothing for any other class.
  static std::optional<LockRole> of(const reader::EventClass& type);
};

struct LockTimes {
  std::uint64_t count = 0;
  std::uint64_t total = 0;
  std::uint64_t most = 0;

  void add(std::uint64_t duration) { *this += {1, duration, duration}; }
  LockTimes& operator+=(const LockTimes& other);
};

struct LockFigures {
  /// Only of the calls that found the mutex taken.
  LockTimes waits;
  LockTimes holds;
  /// What other threads waited during those holds.
  std::uint64_t caused_wait = 0;
  /// Calls of trylock that found it taken, and timed locks that gave up.
  std::uint64_t failures = 0;

  LockFigures& operator+=(const LockFigures& other);
};

struct MutexSummary {
  struct Holder {
    Origin origin;
    LockFigures figures;
  };
  /// A hold that threads were waiting for when the trace ended, as in a deadlock.
  struct LastHold {
    const Thread* thread = nullptr;
    reader::Time since = 0;
    Origin origin;
    std::vector<const Thread*> waiters;
  };

  const Process* process = nullptr;
  /// 0 for the sum of those that there was no room to keep apart.
  std::uint64_t address = 0;
  /// That of its variable, if it is a static one; else its address.
  std::string name;
  LockFigures figures;
  /// Waits and holds that are in no figure, since events were lost meanwhile.
  std::uint64_t during_loss = 0;
  /// Those that caused the most waiting first. Empty without stacks.
  std::vector<Holder> holders;
  std::optional<LastHold> last_hold;
};

/// The selection chooses which mutexes are shown, and never the events that their figures come
/// from.
class Locks {
 public:
  Locks(Source& source, Symbols& symbols, Stacks& stacks)
      : source_(source), symbols_(symbols), stacks_(stacks) {}

  /// Both in order of time.
  void take(const reader::Event& event, const LockRole& role, const Thread& thread,
            bool is_selected);
  void take(const reader::Gap& gap);

  /// The longest waited for first. Leaves out, with a warning, what the trace cannot support.
  std::vector<MutexSummary> selected();

  /// Without the events of condition variables, a wait on one looks like a hold of its mutex.
  bool knows_condition_waits() const;

 private:
  /// A thread that holds a mutex, waits for it, or has released it to wait on a condition.
  struct Call {
    const Thread* thread = nullptr;
    reader::Time since = 0;
    StackId stack = kNoStack;
    bool is_contended = false;
  };
  struct Mutex {
    std::optional<Call> holder;
    /// How often the holder has locked it, if it is recursive.
    std::uint64_t depth = 0;
    /// Who is to blame for waiting: the holder, or the last one while the mutex changes hands.
    StackId blamed = kNoStack;
    std::vector<Call> waiters;
    std::vector<Call> suspended;
    /// The time of its last event.
    reader::Time time = reader::TimeRange().begin;
    /// Sorted. Unlike a map, this is small for the usual one or two.
    std::vector<std::pair<StackId, LockFigures>> by_stack;
    std::uint64_t during_loss = 0;
    bool is_selected = false;

    LockFigures sum() const;
  };
  using Key = std::pair<const Process*, std::uint64_t>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const { return key.second + key.first->index; }
  };

  LockFigures& figures(Mutex& mutex, StackId stack);
  void advance(Mutex& mutex, reader::Time time);
  void end_wait(Mutex& mutex, Call& call, bool has_timed_out);
  void begin_hold(Mutex& mutex, const Call& call);
  void end_hold(Mutex& mutex);
  void merge_least_used();
  MutexSummary summary_of(const Key& key, Mutex& mutex);

  Source& source_;
  Symbols& symbols_;
  Stacks& stacks_;
  std::unordered_map<Key, Mutex, KeyHash> mutexes_;
  /// The mutexes and the entries of their `by_stack`, and the count at which some are merged.
  std::size_t entries_ = 0;
  std::size_t most_entries_ = 200'000;
  /// What began until then may have ended unseen.
  std::optional<reader::Time> loss_end_;
  bool lacks_thread_ids_ = false;
};

}  // namespace ringtail::analysis
