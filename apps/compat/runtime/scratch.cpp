#include "apps/compat/runtime/scratch.hpp"

#include <sys/mman.h>

#include <bit>
#include <new>
#include <utility>

#include "protocol/os/system.hpp"

namespace ringtail::ust_runtime {
namespace {

constexpr std::size_t kLargestSpare = 1 << 20;

void unmap(Scratch::Overflow* overflow) {
  if (overflow != nullptr) {
    const KeepErrno keep_errno;
    ::munmap(overflow, overflow->mapped);
  }
}

Scratch::Overflow* map_overflow(std::size_t size) {
  const KeepErrno keep_errno;
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory != MAP_FAILED ? new (memory) Scratch::Overflow{nullptr, size} : nullptr;
}

}  // namespace

std::byte* Scratch::take_overflow(std::size_t size) {
  const std::size_t needed = sizeof(Overflow) + size;
  Overflow* overflow = spare_.exchange(nullptr, std::memory_order_relaxed);
  if (overflow == nullptr || overflow->mapped < needed) {
    unmap(overflow);
    overflow = map_overflow(needed < kLargestSpare ? std::bit_ceil(needed) : needed);
  }
  if (overflow == nullptr) {
    return nullptr;
  }
  overflow->previous = top_.overflow;
  // A child of fork may find the list at any moment, and releases it.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  top_.overflow = overflow;
  return reinterpret_cast<std::byte*>(overflow + 1);
}

void Scratch::release_overflow() {
  Overflow* overflow = std::exchange(top_.overflow, top_.overflow->previous);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  unmap(overflow->mapped <= kLargestSpare ? spare_.exchange(overflow, std::memory_order_relaxed)
                                          : overflow);
}

}  // namespace ringtail::ust_runtime
