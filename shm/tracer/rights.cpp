#include "shm/tracer/rights.hpp"

#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "protocol/os/host_clock.hpp"
#include "shm/tracer/api_call.hpp"
#include "shm/tracer/confinement.hpp"

namespace ringtail::tracer {
namespace {

constexpr int kTimeNamespace = 0x80;

Runtime* runtime_to_pause() {
  Runtime* runtime = Runtime::for_wrapper();
  return runtime != nullptr && is_main_thread() ? runtime : nullptr;
}

/// A thread whose children will be in other namespaces, the `for_children`, can start no thread.
/// Those need no pause, so they are changed after it.
long change_namespaces(int flags, int for_children, const std::function<long(int)>& call) {
  const int own = flags & ~for_children;
  if (own == 0 || runtime_to_pause() == nullptr) {
    const long result = call(flags);
    note_new_identity();
    return result;
  }
  const long result = change_rights([&] { return call(own); });
  return result != 0 || own == flags ? result : call(flags & for_children);
}

}  // namespace

ThreadAside::ThreadAside() : runtime_(runtime_to_pause()) {
  if (runtime_ != nullptr) {
    runtime_->thread().pause();
  }
}

ThreadAside::~ThreadAside() {
  if (runtime_ != nullptr) {
    runtime_->thread().resume();
  }
}

void note_new_identity() { identity_epoch.fetch_add(1); }

long make_namespaces(int flags, const std::function<long(int)>& call) {
  if ((flags & kTimeNamespace) != 0 && !is_confined()) {
    // Afterwards /proc tells only of the children's.
    learn_clock_offset();
  }
  return change_namespaces(flags, CLONE_NEWPID | kTimeNamespace, call);
}

long join_namespaces(int fd, int flags, const std::function<long(int)>& call) {
  Runtime* runtime = Runtime::for_wrapper();
  if (flags == 0 && runtime != nullptr && !is_confined()) {
    const KeepErrno keep_errno;
    flags = std::max(::ioctl(fd, NS_GET_NSTYPE), 0);
  }
  return change_namespaces(flags, CLONE_NEWPID, [&](int some) {
    const long result = call(some);
    if (result == 0 && (some & kTimeNamespace) != 0 && runtime != nullptr && !is_confined()) {
      const Undisturbed undisturbed;
      const std::scoped_lock lock(runtime->registry().mutex);
      runtime->registry().learn_clock();
    }
    return result;
  });
}

void stop_using_cycle_counter() {
  if (!cycle_counter_is_forbidden.exchange(true) && Runtime::for_wrapper() != nullptr) {
    change_and_rearm([](Registry&) { return Result<>(); });
  }
}

}  // namespace ringtail::tracer
