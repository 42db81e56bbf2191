#pragma once

// Decides whether a call to the allocator or to a mutex may be recorded. The tracer makes such
// calls too, and recording them could recurse, or wait for a lock that the thread itself holds.

#include <array>
#include <cstdint>

namespace ringtail::preload {

struct CodeRange {
  std::uintptr_t begin;
  std::uintptr_t size;

  [[gnu::always_inline]] bool holds(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - begin < size;
  }
};

inline constexpr CodeRange kAllCode{0, UINTPTR_MAX};

/// The loaded segment that holds `address`.
CodeRange segment_at(std::uintptr_t address);

/// For a wrapper that cannot tell who calls it.
void permit_nothing();

/// The code whose calls are the tracer's own. Everything is, until the library's constructor runs.
extern std::array<CodeRange, 3> tracer_code;

enum class ThreadPhase : std::uint8_t { fresh, idle, recording, finished };
extern constinit thread_local ThreadPhase thread_phase;

/// Arranges for the phase to become `finished` near the end of the thread.
void watch_for_thread_exit();

/// True if the call that returns to `caller` may be recorded, within this object's scope.
class Permit {
 public:
  [[gnu::always_inline]] explicit Permit(const void* caller) {
    const ThreadPhase phase = thread_phase;
    granted_ = phase <= ThreadPhase::idle;
    for (const CodeRange& range : tracer_code) {
      granted_ &= !range.holds(caller);
    }
    if (granted_) {
      set_phase(ThreadPhase::recording);
      if (phase == ThreadPhase::fresh) [[unlikely]] {
        watch_for_thread_exit();
      }
    }
  }
  Permit(const Permit&) = delete;
  Permit& operator=(const Permit&) = delete;
  [[gnu::always_inline]] ~Permit() {
    if (granted_) {
      set_phase(ThreadPhase::idle);
    }
  }

  explicit operator bool() const { return granted_; }

 private:
  /// Volatile, since the compiler believes that libc's functions never call back into this file.
  static void set_phase(ThreadPhase phase) {
    *static_cast<volatile ThreadPhase*>(&thread_phase) = phase;
  }

  bool granted_;
};

}  // namespace ringtail::preload

/// RINGTAIL_EVENT, for the body of a wrapper.
#define RINGTAIL_WRAPPER_EVENT(...)                                            \
  do {                                                                         \
    if (const ringtail::preload::Permit permit{__builtin_return_address(0)}) { \
      RINGTAIL_EVENT(__VA_ARGS__);                                             \
    }                                                                          \
  } while (false)
