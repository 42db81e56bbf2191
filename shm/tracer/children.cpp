#include "shm/tracer/children.hpp"

#include <sched.h>

#include "shm/tracer/confinement.hpp"
#include "shm/tracer/guest.hpp"
#include "shm/tracer/ids.hpp"
#include "shm/tracer/rcu.hpp"
#include "shm/tracer/runtime.hpp"

namespace ringtail::tracer {

void before_sharing_child(std::uint64_t flags) {
  if ((flags & CLONE_SETTLS) == 0) {
    expect_guest((flags & CLONE_VFORK) != 0 ? Sharing::while_host_waits : Sharing::for_good);
  }
}

BareFork::BareFork(std::uint64_t flags) : runtime_(Runtime::for_wrapper()) {
  // The child would close the parent's descriptors, or keep it waiting with our locks held.
  constexpr std::uint64_t kEntangled = CLONE_FILES | CLONE_VFORK;
  if (runtime_ == nullptr) {
    return;
  }
  if ((flags & kEntangled) == 0 && count_program_threads() == 1U && !is_confined()) {
    runtime_->before_fork(true);
  } else {
    runtime_ = nullptr;
    // The child could find liburcu's lock held for ever.
    this_reader();
  }
}

void BareFork::finish_in_parent() const {
  if (runtime_ != nullptr) {
    runtime_->after_fork_in_parent();
  }
}

void BareFork::finish_in_child() const {
  forget_ids();
  if (runtime_ != nullptr) {
    const KeepErrno keep_errno;
    // The stack that the program gave to clone need only suit its own function.
    run_on_large_stack([this] { runtime_->after_fork_in_child(); });
  } else if (Runtime* runtime = Runtime::existing()) {
    runtime->detach();
    become_guest();
  }
}

void before_bare_exit() {
  if (Runtime* runtime = Runtime::for_wrapper();
      runtime != nullptr && is_main_thread() && count_program_threads().value_or(1) == 1) {
    runtime->thread().stop();
  }
}

}  // namespace ringtail::tracer
