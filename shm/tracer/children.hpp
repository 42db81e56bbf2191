#pragma once

// Children that libc makes without running the fork handlers.

#include <cstdint>

namespace ringtail::tracer {

class Runtime;

/// Before a child with these clone flags is made that shares the caller's memory.
void before_sharing_child(std::uint64_t flags);

/// Around the making of a child with a copy of the memory. Where that is safe, because the program
/// has no other thread, the child becomes a process of its own as at fork. Otherwise it is a guest.
class BareFork {
 public:
  explicit BareFork(std::uint64_t flags);

  void finish_in_parent() const;
  void finish_in_child() const;

  /// Finishes in the child if `result` is 0, and otherwise in the parent.
  long finish(long result) const {
    result == 0 ? finish_in_child() : finish_in_parent();
    return result;
  }

 private:
  /// Null unless the fork handlers are run.
  Runtime* runtime_;
};

/// Before a bare exit of the calling thread, which our thread must not outlive alone.
void before_bare_exit();

}  // namespace ringtail::tracer
