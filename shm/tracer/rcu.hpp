#pragma once

// liburcu's read side, written out. Its own inline version reaches its thread-local data in a way
// that makes dlopen fail if liburcu was loaded first, and a call costs 14 ns in place of 1.

#define _LGPL_SOURCE
#include <urcu/urcu-bp.h>

#include <atomic>

#include "shm/tracer/thread_state.hpp"

#if defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#endif

namespace ringtail::tracer {

/// liburcu orders by membarrier, which ThreadSanitizer cannot see, so these two tell it.
#if defined(__SANITIZE_THREAD__)
inline char grace_period;
inline void note_reader_done() { __tsan_release(&grace_period); }
inline void note_readers_gone() { __tsan_acquire(&grace_period); }
#else
inline void note_reader_done() {}
inline void note_readers_gone() {}
#endif

/// A program that uses liburcu itself shares a thread's count with us. Ours is the upper part.
inline constexpr unsigned long kOurSection = URCU_BP_GP_CTR_PHASE >> 10;
inline constexpr unsigned long kOurSections = URCU_BP_GP_CTR_PHASE - kOurSection;

/// Registers the thread with liburcu if need be, and keeps `errno`.
[[gnu::cold]] Reader& register_reader();

[[gnu::always_inline]] inline Reader& this_reader() {
  Reader* reader = *this_thread.reader;
  return reader != nullptr ? *reader : register_reader();
}

/// Notes where on the stack the thread's outermost section begins.
[[gnu::always_inline]] inline void mark_section_start() {
#if defined(__x86_64__)
  // The builtin would cost the caller a frame pointer.
  asm volatile("movq %%rsp, %0" : "=m"(this_thread.section_start));
#else
  this_thread.section_start = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
#endif
}

[[gnu::always_inline]] inline unsigned long first_section() {
  return __atomic_load_n(&urcu_bp_gp.ctr, __ATOMIC_RELAXED) - URCU_BP_GP_COUNT + kOurSection;
}

/// Whatever a call site leads to stays alive until the end of the scope.
class ReadSection {
 public:
  [[gnu::always_inline]] ReadSection() {
    if ((before_ & kOurSections) == 0) {
      mark_section_start();
    }
    const bool is_first = (before_ & URCU_BP_GP_CTR_NEST_MASK) == 0;
    __atomic_store_n(&reader_.ctr, is_first ? first_section() : before_ + kOurSection,
                     __ATOMIC_RELAXED);
    urcu_bp_smp_mb_slave();
  }
  ReadSection(const ReadSection&) = delete;
  ReadSection& operator=(const ReadSection&) = delete;
  [[gnu::always_inline]] ~ReadSection() {
    note_reader_done();
    urcu_bp_smp_mb_slave();
    __atomic_store_n(&reader_.ctr, before_, __ATOMIC_RELAXED);
  }

 private:
  Reader& reader_ = this_reader();
  unsigned long before_ = reader_.ctr;
};

/// A read section in a third of the instructions, for the usual case: the thread is registered, and
/// in no section yet. It has no fences, so it protects only where `quick_sections_hold`. It is a
/// value that must be left by hand, so that a tail call can take it over.
class QuickSection {
 public:
  [[gnu::always_inline]] QuickSection() : reader_(*this_thread.quick_reader) {}

  /// The one that the caller of a tail call had entered.
  [[gnu::always_inline]] static QuickSection taken_over() {
    return QuickSection(*this_thread.reader);
  }

  [[gnu::always_inline]] bool try_enter() const {
    // A signal handler between this load and the store leaves the count as it found it.
    if (reader_ == nullptr || (reader_->ctr & URCU_BP_GP_CTR_NEST_MASK) != 0) [[unlikely]] {
      return false;
    }
    mark_section_start();
    __atomic_store_n(&reader_->ctr, first_section(), __ATOMIC_RELAXED);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return true;
  }

  [[gnu::always_inline]] void leave() const {
    note_reader_done();
    __atomic_store_n(&reader_->ctr, 0, __ATOMIC_RELEASE);
  }

 private:
  explicit QuickSection(Reader* reader) : reader_(reader) {}

  Reader* reader_;
};

/// Whether liburcu has membarrier, by which a grace period supplies the readers' fences.
inline bool quick_sections_hold() { return urcu_bp_has_sys_membarrier != 0; }

/// In one of ours, or one of the program's.
inline bool in_read_section() { return (this_reader().ctr & URCU_BP_GP_CTR_NEST_MASK) != 0; }

/// Whether a probe or a signal handler that runs now has an event below it.
inline bool in_event() {
  const Reader* reader = *this_thread.reader;
  return reader != nullptr && (reader->ctr & kOurSections) != 0;
}

/// For a thread that will not return to the events that it is in.
void abandon_events();

/// Steps out of the thread's events for a while, in which it may wait for a thread that waits for
/// readers. What is retired meanwhile is never freed. `resume_events` takes what this returns.
unsigned long suspend_events();
void resume_events(unsigned long suspended);

/// For a child of fork, before it resumes its own.
void forget_other_suspensions(unsigned long own);

/// Returns true once every ReadSection that had begun has ended, or false if that cannot be known.
[[nodiscard]] bool wait_for_readers();

}  // namespace ringtail::tracer
