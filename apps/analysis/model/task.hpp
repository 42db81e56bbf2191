#pragma once

// A thread as the scheduler knows it, and the states that it goes through.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "apps/analysis/model/span.hpp"
#include "apps/analysis/model/stacks.hpp"

namespace ringtail::analysis {

enum class ThreadState : std::uint8_t {
  running,
  /// Waiting for a CPU.
  runnable,
  sleeping,
  /// In an uninterruptible wait, which is nearly always for a disk.
  disk,
  /// The trace cannot tell.
  unknown,
};

/// As JSON has it.
std::string_view state_name(ThreadState state);

constexpr bool is_blocked(ThreadState state) {
  return state == ThreadState::sleeping || state == ThreadState::disk;
}

/// A system call, "page_fault" or "kernel", by its index in `Tasks::call_name`.
using CallId = std::uint16_t;
inline constexpr CallId kNoCall = 0;

inline constexpr std::uint16_t kNoCpu = UINT16_MAX;

struct Task;

/// A time in which a thread stayed in one state and one call.
struct Interval {
  Time begin = 0;
  Time end = 0;
  /// The thread that ended a blocked one's wait, or that preempted a runnable one; may be null.
  const Task* other = nullptr;
  /// Where it was blocked.
  StackId stack = kNoStack;
  CallId call = kNoCall;
  /// Where it ran or, after waiting for a CPU, went on.
  std::uint16_t cpu = kNoCpu;
  ThreadState state = ThreadState::unknown;
  bool is_woken_by_interrupt = false;
  /// Whether it ran again with no wake-up in the trace, so that this includes its wait for a CPU.
  bool lacks_wakeup = false;
  /// What the thread worked for when the interval ended.
  SpanMark span;
};

/// A look at a running thread.
struct Sample {
  Time time = 0;
  /// The running time that it stands for.
  std::uint64_t period = 0;
  StackId stack = kNoStack;
  /// `kNoCall` in the program's own code.
  CallId call = kNoCall;
  SpanMark span;
  const reader::Stream* stream = nullptr;
};

/// A traced thread that has been in one state since before the events that are read.
struct EarlierState {
  std::string host;
  /// As in `Task` and `Interval`.
  std::int64_t id = 0;
  std::string name;
  ThreadState state = ThreadState::unknown;
  Time begin = 0;
  std::uint16_t cpu = kNoCpu;
};

struct Waking {
  Time time = 0;
  const Task* waker = nullptr;
  bool is_in_interrupt = false;
};

/// It lasts through `exec`, which makes another `Thread` of it, and needs no context to be known.
struct Task {
  /// The same in every pass.
  std::size_t index = 0;
  /// An index into `Tasks::hosts`.
  std::uint32_t host = 0;
  /// As the tracer saw it, which is from outside any container.
  std::int64_t id = 0;
  /// The latest of its names.
  std::string name;
  /// The latest that it has been; null if no context has told.
  const Thread* thread = nullptr;
  /// Until when the kernel's events of it are known to be of the same `thread`.
  Time identified_until = reader::TimeRange().begin;
  Time first_seen = 0;
  /// Whether its own switches are recorded. Others are only named by the events of these.
  bool is_traced = false;
  /// Whether the trace has its start. Its first interval is then told of even if it is not traced.
  bool is_new = false;
  bool is_marked_as_ringtails = false;
  bool has_ended = false;
  /// The interval that has not ended yet. Its state may still turn out to be unknown.
  Interval current;
  /// A wake-up since then. The sleep is told of only when the thread runs, since its stack comes
  /// last.
  std::optional<Waking> waking;
  /// The system call that it is in.
  CallId call = kNoCall;

  /// As the program itself sees it, if that is known.
  std::int64_t tid() const { return thread != nullptr ? thread->tid : id; }
  /// "name (tid)".
  std::string label() const;
  /// Such threads stay out of answers. That may be known only at the end of a pass.
  bool is_ringtails() const;
};

/// Hears of all traced threads, whatever the source selects. A thread's intervals come in order,
/// each some time after its end, and cover its life from `first_seen` on.
class StateListener {
 public:
  virtual void interval(const Task& /*task*/, const Interval& /*interval*/) {}
  virtual void sample(const Task& /*task*/, const Sample& /*sample*/) {}

 protected:
  ~StateListener() = default;
};

}  // namespace ringtail::analysis
