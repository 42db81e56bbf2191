#pragma once

// The `callstack-user` context. It needs no frame pointers, takes no lock and allocates nothing.

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "shm/tracer/frame_rules.hpp"

namespace ringtail::tracer {

class Unwinder {
 public:
  /// The most addresses in a stack. They are gathered on the thread's stack, which may be small.
  static constexpr std::size_t kMostFrames = 64;

  /// The process's one, which is made by the first call and never freed. Not for a signal handler.
  static Unwinder& get();

  /// Fills `stack` as `callstack_user` has it, and returns the count. It starts at the frame that
  /// `caller`, the `ip` context, returns to if there is one, and leaves out Ringtail's frames.
  std::size_t take(std::span<std::uint64_t, kMostFrames> stack, const void* caller) noexcept;

 private:
  class CodeObject;

  /// Threads store to it at will. `check` is the key XOR the rule, so halves of two stores match
  /// no key.
  struct CachedRule {
    std::atomic<std::uint64_t> check;
    std::atomic<std::uint64_t> rule;
  };

  FrameRule rule_at(std::uintptr_t instruction, CodeObject& object);

  static constexpr unsigned kCacheBits = 13;
  std::array<CachedRule, std::size_t{1} << kCacheBits> cache_;
};

}  // namespace ringtail::tracer
