#pragma once

// Calls that change what the program is or may do. Linux keeps most of that for each thread, and
// allows some of it only to a process with one. So our thread ends before the main thread makes
// such a call, and starts again after it, as that thread's child.

#include <functional>

namespace ringtail::tracer {

class Runtime;

/// Until the end of the scope the process has no thread of ours, if the caller is its main thread.
class ThreadAside {
 public:
  ThreadAside();
  ThreadAside(const ThreadAside&) = delete;
  ThreadAside& operator=(const ThreadAside&) = delete;
  ~ThreadAside();

 private:
  Runtime* runtime_;
};

/// After a call that may have changed a name, an id or a namespace.
void note_new_identity();

template <class Call>
auto change_rights(const Call& call) {
  const ThreadAside aside;
  const auto result = call();
  note_new_identity();
  return result;
}

/// For unshare and setns; `call` makes one of them with the flags that it is given.
long make_namespaces(int flags, const std::function<long(int)>& call);
long join_namespaces(int fd, int flags, const std::function<long(int)>& call);

/// Before the calling thread forbids itself the cycle counter.
void stop_using_cycle_counter();

}  // namespace ringtail::tracer
