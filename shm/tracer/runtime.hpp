#pragma once

#include <pthread.h>

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "shm/tracer/link.hpp"
#include "shm/tracer/registry.hpp"

namespace ringtail::tracer {

/// libringtail's life in a process: its one thread, and what it does at fork and exit. It is never
/// destroyed, because the program's threads may record until the very end.
class Runtime {
 public:
  static Runtime& get();
  /// Null until `get` has been called.
  static Runtime* existing();

  Registry& registry() { return registry_; }

  /// With the registry locked: has the daemons told of the site table, once it is unlocked.
  void declare();

  /// Returns when they have answered or the registration timeout has passed.
  void await_daemons(std::unique_lock<std::mutex>& lock);

  /// Gives up what the thread with `token` holds.
  void release_thread(std::uint32_t token);

 private:
  Runtime();

  void start_thread();
  void stop_thread();
  void wake_thread();
  void run();
  /// One round of the thread's work; false when it is to end.
  bool serve();
  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

  Registry registry_;
  std::chrono::milliseconds timeout_;
  std::optional<pthread_t> thread_;
  /// The thread's own.
  std::unique_ptr<std::vector<Link>> links_;
  /// A member, because what only the thread's stack points to is a leak in a child of fork.
  std::vector<pollfd> watched_;
  std::atomic<bool> shares_descriptors_{false};
  /// Held while the thread changes its links, if a child of fork would have to close them.
  std::mutex links_mutex_;
  static inline thread_local bool holds_links_ = false;
  pthread_key_t main_thread_key_{};
};

}  // namespace ringtail::tracer
