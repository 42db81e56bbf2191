#pragma once

#include <pthread.h>

#include "protocol/os/system.hpp"
#include "shm/tracer/thread_state.hpp"

namespace ringtail::tracer {

/// Until the end of the scope the thread is not cancelled.
class Uncancellable {
 public:
  Uncancellable() { ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;
  ~Uncancellable() { ::pthread_setcancelstate(before_, nullptr); }

 private:
  int before_ = 0;
};

/// Until the end of the scope the thread may hold our locks, so wrappers of libc only pass through.
struct InsideLibrary {
  InsideLibrary() { ++this_thread.library_depth; }
  InsideLibrary(const InsideLibrary&) = delete;
  InsideLibrary& operator=(const InsideLibrary&) = delete;
  ~InsideLibrary() { --this_thread.library_depth; }
};

/// For our work inside a libc call of the program's, which must look like that call alone.
struct Undisturbed {
  KeepErrno keep_errno;
  SignalsBlocked no_handlers;
  Uncancellable uncancellable;
  InsideLibrary inside;
};

}  // namespace ringtail::tracer
