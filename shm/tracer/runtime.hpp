#pragma once

#include <chrono>
#include <optional>

#include "shm/tracer/link_thread.hpp"
#include "shm/tracer/registry.hpp"

namespace ringtail::tracer {

/// libringtail's life in a process: what it does as it starts, at fork and at exit. It is never
/// destroyed, because the program's threads may record until the very end.
class Runtime {
 public:
  static Runtime& get();
  /// Null until `get` has been called.
  static Runtime* existing();
  /// Null too where a wrapper of libc must only pass its call on: inside the library, in a guest,
  /// and where no system call may be made.
  static Runtime* for_wrapper();
  /// Whether `get` and the registry's locks may be used in this process.
  static bool is_usable();

  Registry& registry() { return registry_; }
  LinkThread& thread() { return *thread_; }

  /// With the registry locked: asks our thread to send the site table to the daemons.
  void declare();

  /// Returns when they have answered or the registration timeout has passed.
  void await_daemons(std::unique_lock<std::mutex>& lock);

  /// Gives up what the thread with `token` holds.
  void release_thread(std::uint32_t token);

  /// The fork handlers. With `alone`, our thread is absent from before the fork until after it.
  void before_fork(bool alone);
  void after_fork_in_parent();
  void after_fork_in_child();

  /// For a copy of the process that was made without them, in which any lock may be held for ever.
  void detach() { is_detached_ = true; }

 private:
  Runtime();

  /// With the registry locked.
  void start_afresh_in_child(std::unique_lock<std::mutex>& lock);

  Registry registry_;
  std::chrono::milliseconds timeout_;
  std::optional<LinkThread> thread_;
  /// Whether the thread will see the last declaration.
  bool expects_answer_ = false;
  pid_t process_;
  bool is_detached_ = false;
};

}  // namespace ringtail::tracer
