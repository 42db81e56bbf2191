#include "apps/compat/runtime/readers.hpp"

#include <linux/membarrier.h>
#include <lttng/urcu/pointer.h>
#include <ringtail/abi.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstdint>
#include <new>

#include "protocol/os/system.hpp"

// A program may hold its own copies of these two, which the loader then makes ours.
RINGTAIL_API struct lttng_ust_urcu_gp lttng_ust_urcu_gp = {LTTNG_UST_URCU_GP_COUNT};
RINGTAIL_API int lttng_ust_urcu_has_sys_membarrier = 0;
constinit thread_local struct lttng_ust_urcu_reader* lttng_ust_urcu_reader = nullptr;

namespace ringtail::ust_runtime {
namespace {

constexpr unsigned long kSections = LTTNG_UST_URCU_GP_CTR_NEST_MASK;
constexpr unsigned long kOneWait = LTTNG_UST_URCU_GP_CTR_PHASE;

/// Only ever grows.
constinit std::atomic<Reader*> all_readers = nullptr;
constinit Reader shared_reader{};
pthread_key_t thread_end;

unsigned long word_of(const Reader& reader) {
  return __atomic_load_n(&reader.ctr, __ATOMIC_ACQUIRE);
}

void set_word(Reader& reader, unsigned long word) {
  __atomic_store_n(&reader.ctr, word, __ATOMIC_RELAXED);
}

/// With membarrier, the waiter supplies the fence.
void reader_fence() {
  if (::lttng_ust_urcu_has_sys_membarrier != 0) [[likely]] {
    std::atomic_signal_fence(std::memory_order_seq_cst);
  } else {
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }
}

[[gnu::always_inline]] inline void begin_section() {
  Reader& reader = this_reader();
  const unsigned long word = reader.ctr;
  set_word(reader, (word & kSections) == 0
                       ? __atomic_load_n(&::lttng_ust_urcu_gp.ctr, __ATOMIC_RELAXED)
                       : word + 1);
  reader_fence();
}

[[gnu::always_inline]] inline void end_section() {
  auto& reader = *static_cast<Reader*>(::lttng_ust_urcu_reader);
  reader_fence();
  set_word(reader, reader.ctr - 1);
}

Reader* take_reader() {
  for (Reader* reader = all_readers; reader != nullptr; reader = reader->next) {
    if (!reader->is_taken && !reader->is_taken.exchange(true)) {
      return reader;
    }
  }
  struct Block {
    Reader reader;
    Scratch scratch;
  };
  void* memory =
      ::mmap(nullptr, sizeof(Block), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    return nullptr;
  }
  // Not cleared again, so that pages which no event needs stay unbacked.
  auto* block = new (memory) Block;
  Reader& reader = block->reader;
  reader.ctr = 0;
  reader.is_taken = true;
  reader.scratch = &block->scratch;
  reader.next = all_readers;
  while (!all_readers.compare_exchange_weak(reader.next, &reader)) {
  }
  return &reader;
}

/// Its thread is gone, perhaps from the middle of an event.
void give_back(Reader& reader) {
  set_word(reader, 0);
  reader.scratch->release({});
  reader.is_taken = false;
}

void pause_briefly() {
  constexpr timespec kPause{0, 1'000'000};
  ::syscall(SYS_nanosleep, &kPause, nullptr);
}

void fence_all_threads() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (::lttng_ust_urcu_has_sys_membarrier != 0 &&
      ::syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0) {
    // A seccomp filter has come since, but no store stays unseen for this long.
    pause_briefly();
  }
}

[[gnu::constructor]] void prepare_readers() {
  const KeepErrno keep_errno;
  ::lttng_ust_urcu_has_sys_membarrier =
      ::syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0 ? 1 : 0;
  ::pthread_key_create(&thread_end, [](void* reader) {
    ::lttng_ust_urcu_reader = nullptr;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    give_back(*static_cast<Reader*>(reader));
  });
  ::pthread_atfork(nullptr, nullptr, [] {
    for (Reader* reader = all_readers; reader != nullptr; reader = reader->next) {
      if (reader->is_taken && reader != ::lttng_ust_urcu_reader) {
        give_back(*reader);
      }
    }
  });
}

}  // namespace

Reader& register_reader() {
  const KeepErrno keep_errno;
  Reader* taken = take_reader();
  struct lttng_ust_urcu_reader* none = nullptr;
  // A signal handler may have registered the thread meanwhile.
  const bool is_first = __atomic_compare_exchange_n(&::lttng_ust_urcu_reader, &none,
                                                    taken != nullptr ? taken : &shared_reader,
                                                    false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  if (taken != nullptr && is_first) {
    ::pthread_setspecific(thread_end, taken);
  } else if (taken != nullptr) {
    give_back(*taken);
  }
  return *static_cast<Reader*>(::lttng_ust_urcu_reader);
}

bool wait_for_readers() {
  // Counted in pauses, so that time in which the process is stopped does not count.
  constexpr int kMostPauses = 10'000;
  const KeepErrno keep_errno;
  const unsigned long wait =
      __atomic_add_fetch(&::lttng_ust_urcu_gp.ctr, kOneWait, __ATOMIC_SEQ_CST) & ~kSections;
  const auto began_earlier = [wait](const Reader& reader) {
    const unsigned long word = word_of(reader);
    return (word & kSections) != 0 && static_cast<long>(word - wait) < 0;
  };
  fence_all_threads();
  bool have_ended = true;
  int pauses = 0;
  for (const Reader* reader = all_readers; reader != nullptr; reader = reader->next) {
    while (reader != ::lttng_ust_urcu_reader && began_earlier(*reader) && pauses++ < kMostPauses) {
      pause_briefly();
    }
    have_ended = have_ended && !began_earlier(*reader);
  }
  fence_all_threads();
  return have_ended;
}

}  // namespace ringtail::ust_runtime

using namespace ringtail::ust_runtime;

extern "C" {

// What a call site uses unless it has the read side inlined.
RINGTAIL_API void lttng_ust_tp_rcu_read_lock() { begin_section(); }
RINGTAIL_API void lttng_ust_tp_rcu_read_unlock() { end_section(); }
RINGTAIL_API void* lttng_ust_tp_rcu_dereference_sym(void* pointer) { return pointer; }

RINGTAIL_API void lttng_ust_urcu_register() { this_reader(); }
RINGTAIL_API void lttng_ust_urcu_register_thread() { this_reader(); }
RINGTAIL_API void lttng_ust_urcu_read_lock() { begin_section(); }
RINGTAIL_API void lttng_ust_urcu_read_unlock() { end_section(); }
RINGTAIL_API int lttng_ust_urcu_read_ongoing() {
  return static_cast<int>(this_reader().ctr & kSections);
}
RINGTAIL_API void lttng_ust_urcu_synchronize_rcu() { static_cast<void>(wait_for_readers()); }

// There is no lock to hold across a fork, and the child has its own handler.
RINGTAIL_API void lttng_ust_urcu_before_fork() {}
RINGTAIL_API void lttng_ust_urcu_after_fork_parent() {}
RINGTAIL_API void lttng_ust_urcu_after_fork_child() {}

RINGTAIL_API void* lttng_ust_rcu_dereference_sym(void* pointer) { return pointer; }
RINGTAIL_API void* lttng_ust_rcu_set_pointer_sym(void** place, void* pointer) {
  __atomic_store_n(place, pointer, __ATOMIC_RELEASE);
  return pointer;
}
RINGTAIL_API void* lttng_ust_rcu_xchg_pointer_sym(void** place, void* pointer) {
  return __atomic_exchange_n(place, pointer, __ATOMIC_SEQ_CST);
}
RINGTAIL_API void* lttng_ust_rcu_cmpxchg_pointer_sym(void** place, void* expected, void* pointer) {
  return __sync_val_compare_and_swap(place, expected, pointer);
}

}  // extern "C"
