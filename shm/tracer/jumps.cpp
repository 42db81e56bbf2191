#include "shm/tracer/jumps.hpp"

#include <bit>
#include <csignal>

#include "protocol/os/system.hpp"
#include "shm/tracer/confinement.hpp"
#include "shm/tracer/rcu.hpp"

namespace ringtail::tracer {
namespace {

/// glibc stores it mixed with a secret.
std::uintptr_t stack_pointer_in([[maybe_unused]] const __jmp_buf_tag& target) {
#if defined(__x86_64__)
  constexpr int kStackPointer = 6;
  constexpr int kRotation = 17;
  std::uintptr_t secret = 0;
  asm("movq %%fs:0x30, %0" : "=r"(secret));
  return std::rotr(static_cast<std::uintptr_t>(target.__jmpbuf[kStackPointer]), kRotation) ^ secret;
#else
  // Taken to leave the event, as nearly every jump does.
  return UINTPTR_MAX;
#endif
}

bool leaves_event(std::uintptr_t target) {
  const KeepErrno keep_errno;
  stack_t alternate{};
  if (!is_confined()) {
    ::sigaltstack(nullptr, &alternate);
  }
  const auto is_on_alternate = [&](std::uintptr_t address) {
    return address - reinterpret_cast<std::uintptr_t>(alternate.ss_sp) < alternate.ss_size;
  };
  const std::uintptr_t start = this_thread.section_start;
  return is_on_alternate(target) == is_on_alternate(start) ? target > start
                                                           : is_on_alternate(start);
}

}  // namespace

void before_jump(const __jmp_buf_tag& target) {
  if (in_event() && leaves_event(stack_pointer_in(target))) [[unlikely]] {
    this_thread.turn_holder = 0;
    abandon_events();
  }
}

}  // namespace ringtail::tracer
