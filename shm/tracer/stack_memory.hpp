#pragma once

// Reading a stack without a fault, whatever its frames say: they may be overwritten, or lead over
// the end of a coroutine's stack.

#include <cstdint>

namespace ringtail::tracer {

/// The kernel is asked whether a page can be read. For the thread's own stack, which stays mapped,
/// the answer is kept; for any other it lasts as long as this object.
class StackMemory {
 public:
  explicit StackMemory(std::uintptr_t stack_pointer) noexcept;

  /// False if `address` cannot be read.
  [[gnu::no_sanitize_address, gnu::no_sanitize_thread]] bool read(std::uintptr_t address,
                                                                  std::uintptr_t& value) {
    if (address % sizeof value != 0 || (address - begin_ >= size_ && !move_to(address)))
        [[unlikely]] {
      return false;
    }
    value = *reinterpret_cast<const std::uintptr_t*>(address);
    return true;
  }

 private:
  bool move_to(std::uintptr_t address) noexcept;

  /// What is known to be readable.
  std::uintptr_t begin_ = 0;
  std::uintptr_t size_ = 0;
};

}  // namespace ringtail::tracer
