#pragma once

// What the events of each class say of threads' states.

#include <cstdint>
#include <string>

#include "protocol/ctf/reader/event.hpp"
#include "protocol/ctf/reader/trace_set.hpp"

namespace ringtail::analysis {

struct SchedulerRole {
  enum class Kind : std::uint8_t {
    none,
    switch_threads,
    /// In the thread or the interrupt that does the waking.
    waking,
    /// Of a wake-up, but perhaps on another CPU than the waker's.
    wakeup,
    new_thread,
    /// The device `name` has received one.
    packet,
    interrupt_entry,
    interrupt_exit,
    call_entry,
    call_exit,
    sample,
    wait,
    own_thread,
    traced_thread,
    detach,
  };

  /// `none` also for a class that lacks a field which its kind needs.
  static SchedulerRole of(const reader::EventClass& type);

  Kind kind = Kind::none;
  /// Each may be null. `tid` and `name` are of the thread that the event is about, which in a
  /// switch is the one that leaves.
  const reader::Field* tid = nullptr;
  const reader::Field* name = nullptr;
  const reader::Field* state = nullptr;
  const reader::Field* next_tid = nullptr;
  const reader::Field* next_name = nullptr;
  const reader::Field* in_interrupt = nullptr;
  /// A sample's period, or how long ago a wait began.
  const reader::Field* length = nullptr;
  const reader::Field* call = nullptr;
  const reader::Field* stack = nullptr;
  /// The contexts `cpu_id` and `tid`.
  const reader::Field* cpu = nullptr;
  const reader::Field* context_tid = nullptr;
  /// The system call that it enters.
  std::string entered_call;
};

/// Ringtail's stand-in for all the threads that it does not follow.
inline bool is_untraced(std::int64_t id, const reader::Event& event, const reader::Field& name) {
  return id == 0 && event[name].text() == "(untraced)";
}

/// What some traces have recorded of the scheduler.
struct SchedulerEvents {
  explicit SchedulerEvents(const reader::TraceSet& traces);

  bool has_switches = false;
  /// Without these, a wait for a CPU cannot be told from the sleep before it.
  bool has_wakeups = false;
  bool has_wakers = false;
  /// Whether a wake-up in an interrupt can be told from one by the interrupted thread.
  bool has_interrupts = false;
  bool has_stacks = false;
};

}  // namespace ringtail::analysis
