#pragma once

#include <array>
#include <atomic>
#include <cstddef>

namespace ringtail::ust_runtime {

/// Where one thread stages its events. It is a stack, since a signal handler or a field's
/// expression may record an event during another. It takes no lock, and keeps `errno`.
class Scratch {
 public:
  /// Holds what does not fit in the scratch itself, which follows it in a mapping of its own.
  struct Overflow {
    Overflow* previous;
    std::size_t mapped;
  };

  struct Mark {
    std::size_t used = 0;
    Overflow* overflow = nullptr;
  };

  Mark mark() const { return top_; }

  /// Room for `size` bytes, aligned for a pointer; null if there is no memory.
  std::byte* take(std::size_t size) {
    const std::size_t start = top_.used;
    if (size > bytes_.size() - start) [[unlikely]] {
      return take_overflow(size);
    }
    top_.used = start + (size + alignof(void*) - 1) / alignof(void*) * alignof(void*);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return bytes_.data() + start;
  }

  /// Gives back all that was taken since `mark`.
  void release(Mark mark) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    while (top_.overflow != mark.overflow) [[unlikely]] {
      release_overflow();
    }
    top_.used = mark.used;
  }

 private:
  std::byte* take_overflow(std::size_t size);
  void release_overflow();

  Mark top_;
  /// Kept so that a run of large events makes no system call.
  std::atomic<Overflow*> spare_;
  alignas(void*) std::array<std::byte, 15 << 10> bytes_;
};

}  // namespace ringtail::ust_runtime
