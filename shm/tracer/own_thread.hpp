#pragma once

#include <pthread.h>
#include <sched.h>

#include <cstddef>
#include <functional>
#include <optional>

namespace ringtail::tracer {

/// Whether a sanitizer or valgrind watches the program. They object to a second thread at fork and
/// at exit, and lose their way on a stack that is not a thread's.
bool is_under_checker();

/// How many threads the program has, not counting ours; nothing if libc does not say.
std::optional<unsigned> count_program_threads();

/// Runs `body` on a stack as large as a thread's usually is, which it has only meanwhile.
void run_on_large_stack(const std::function<void()>& body);

/// libringtail's thread, as far as libc and the kernel are concerned. It takes no signals, has a
/// small stack, and where libc allows does not keep the process from ending.
class OwnThread {
 public:
  OwnThread();

  /// It has the caller's rights and namespaces, but is scheduled as it was before.
  bool start(void (*body)(void*), void* data);

  /// Waits for the body to return, and then until the kernel no longer counts the thread.
  void join();

 private:
  struct Scheduling {
    int policy;
    sched_param priority;
    cpu_set_t cpus;
  };

  void run();

  std::size_t stack_size_;
  void (*body_)(void*) = nullptr;
  void* data_ = nullptr;
  pthread_t handle_{};
  pid_t task_ = 0;
  std::optional<Scheduling> scheduling_;
};

}  // namespace ringtail::tracer
