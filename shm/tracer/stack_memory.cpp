#include "shm/tracer/stack_memory.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "protocol/os/system.hpp"
#include "shm/tracer/confinement.hpp"

extern "C" [[gnu::visibility("default")]] void* __libc_stack_end;

namespace ringtail::tracer {
namespace {

constexpr std::uintptr_t kStackPage = 4096;
/// A stack pointer further than this below what is known is taken to be in another stack.
constexpr std::uintptr_t kLongestGrowth = std::uintptr_t{16} << 20;

/// Of the thread's own stack. A signal handler only ever stores what is just as true.
struct OwnStack {
  /// The pages from `begin` to `end` can be read. `end` is 0 until they are set.
  std::uintptr_t begin;
  std::uintptr_t end;
  /// It does not reach below this.
  std::uintptr_t limit;
};
constinit thread_local OwnStack own_stack{};

std::uintptr_t page_of(std::uintptr_t address) { return address & ~(kStackPage - 1); }

/// The call compares a word and moves no waiter. Events may need futex anyway, so a seccomp filter
/// that punishes it is known of.
bool is_readable(std::uintptr_t page) {
  const KeepErrno keep_errno;
  std::uint32_t other = 0;
  return ::syscall(SYS_futex, page, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &other, 0) == 0 ||
         errno == EAGAIN;
}

/// Takes the pages from `page` up for the thread's own, if no guard page or gap is among them.
void extend_own_stack(std::uintptr_t page) {
  if (own_stack.end == 0) {
    // glibc keeps any thread but the first at the top of its stack.
    const std::uintptr_t top = ::gettid() == ::getpid()
                                   ? reinterpret_cast<std::uintptr_t>(__libc_stack_end)
                                   : ::pthread_self();
    own_stack.begin = page_of(top);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    own_stack.end = page_of(top) + kStackPage;
  }
  const std::uintptr_t begin = own_stack.begin;
  if (page < own_stack.limit || begin - page > kLongestGrowth) {
    return;
  }
  for (std::uintptr_t next = page; next < begin; next += kStackPage) {
    if (!is_readable(next)) {
      own_stack.limit = next + kStackPage;
      return;
    }
  }
  own_stack.begin = page;
}

bool is_in_own_stack(std::uintptr_t address) {
  return address < own_stack.end && address >= own_stack.begin;
}

}  // namespace

StackMemory::StackMemory(std::uintptr_t stack_pointer) noexcept
    : begin_(page_of(stack_pointer)), size_(kStackPage) {
  if (!is_in_own_stack(stack_pointer) && !may_make_no_calls()) [[unlikely]] {
    extend_own_stack(begin_);
  }
  if (is_in_own_stack(stack_pointer)) [[likely]] {
    size_ = own_stack.end - begin_;
  }
}

bool StackMemory::move_to(std::uintptr_t address) noexcept {
  if (!is_in_own_stack(address) && (may_make_no_calls() || !is_readable(page_of(address)))) {
    return false;
  }
  begin_ = page_of(address);
  size_ = kStackPage;
  return true;
}

}  // namespace ringtail::tracer
