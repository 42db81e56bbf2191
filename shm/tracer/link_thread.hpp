#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "shm/tracer/link.hpp"
#include "shm/tracer/main_thread.hpp"
#include "shm/tracer/own_thread.hpp"
#include "shm/tracer/parking.hpp"
#include "shm/tracer/registry.hpp"

namespace ringtail::tracer {

/// The thread that serves a program's links. It can be ended and started again while they last,
/// around whatever the program may only do alone, or would otherwise do for itself alone.
class LinkThread {
 public:
  explicit LinkThread(Registry& registry);

  /// With the registry locked: makes the thread look for work. False if it will not, as when
  /// paused.
  bool rouse();

  /// Ends the thread until `resume` has been called as often as this. False if it was too busy to
  /// end in time, and goes on.
  bool pause();

  /// The new thread has the caller's rights. If there can be none, the links stay as they are, and
  /// the daemon names the program as one that does not answer.
  void resume();

  /// Before a pause that is for good, while system calls are still allowed.
  void prepare_for_long_pause();

  /// Ends the thread and the links. Recording goes on as last planned.
  void stop();

  /// The registry is locked between these. The child has no thread until it is roused.
  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

 private:
  enum class State : std::uint8_t { absent, starting, serving, asked_to_end, ending };

  bool start();
  void wake();
  void run();
  void take_descriptors();
  void serve();
  bool agrees_to_end();
  /// Sleeps until there may be work, and does what is due each second.
  void wait_for_work();
  std::vector<GuardedFd*> descriptors();

  Registry& registry_;
  OwnThread thread_;
  MainThread main_thread_;

  /// Held by whoever is pausing or resuming. It comes before the registry's.
  std::mutex turn_;
  /// These three are under the registry's mutex.
  State state_ = State::absent;
  unsigned pauses_ = 0;
  Parking parking_;

  /// The thread's own, while there is one.
  std::unique_ptr<std::vector<Link>> links_;
  /// A member, because what only the thread's stack points to is a leak in a child of fork.
  std::vector<pollfd> watched_;
  std::uint64_t next_tick_ns_ = 0;
  const bool must_share_descriptors_ = descriptors_are_tracked();
  std::atomic<bool> shares_descriptors_{false};
  /// Held while the thread changes its links, if a child of fork would have to close them.
  std::mutex links_mutex_;
  /// Under the registry's mutex, from before a fork until after it.
  bool fork_holds_links_ = false;
};

}  // namespace ringtail::tracer
