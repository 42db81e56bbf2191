#pragma once

// Declared first as constant-initialised, which spares every event a test for a C++ initialiser.
extern "C" {
extern constinit thread_local struct urcu_bp_reader* urcu_bp_reader;
}

// With this macro the read side is inlined, which costs 1 ns instead of 14.
#define _LGPL_SOURCE
#include <urcu/urcu-bp.h>

#include <atomic>

#include "protocol/base/system.hpp"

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

/// Whatever a call site leads to stays alive until the end of the scope.
class ReadSection {
 public:
  [[gnu::always_inline]] ReadSection() {
    if (URCU_TLS(urcu_bp_reader) == nullptr) [[unlikely]] {
      register_thread();
    }
    urcu_bp_read_lock();
  }
  ReadSection(const ReadSection&) = delete;
  ReadSection& operator=(const ReadSection&) = delete;
  [[gnu::always_inline]] ~ReadSection() {
    note_reader_done();
    urcu_bp_read_unlock();
  }

 private:
  /// liburcu would do this itself, but changes `errno` when its table of threads has to grow.
  [[gnu::noinline, gnu::cold]] static void register_thread() {
    const KeepErrno keep_errno;
    urcu_bp_register_thread();
  }
};

/// A read section in a third of the instructions, for the usual case: the thread is registered, and
/// in no section yet. It has no fences, so it protects only where `quick_sections_hold`. It is a
/// value that must be left by hand, so that a tail call can take it over.
class QuickSection {
 public:
  [[gnu::always_inline]] bool try_enter() const {
    // A signal handler between this load and the store leaves the count as it found it.
    if (reader_ == nullptr || (reader_->ctr & URCU_BP_GP_CTR_NEST_MASK) != 0) [[unlikely]] {
      return false;
    }
    __atomic_store_n(&reader_->ctr, __atomic_load_n(&urcu_bp_gp.ctr, __ATOMIC_RELAXED),
                     __ATOMIC_RELAXED);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return true;
  }

  [[gnu::always_inline]] void leave() const {
    note_reader_done();
    __atomic_store_n(&reader_->ctr, 0, __ATOMIC_RELEASE);
  }

 private:
  struct urcu_bp_reader* reader_ = URCU_TLS(urcu_bp_reader);
};

/// Whether liburcu has membarrier, by which a grace period supplies the readers' fences.
inline bool quick_sections_hold() { return urcu_bp_has_sys_membarrier != 0; }

inline bool in_read_section() { return urcu_bp_read_ongoing() != 0; }

/// Returns once every ReadSection that had begun has ended.
inline void wait_for_readers() {
  urcu_bp_synchronize_rcu();
  note_readers_gone();
}

}  // namespace ringtail::tracer
