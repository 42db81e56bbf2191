#pragma once

#include <atomic>
#include <csignal>

#include "actors/service/service_actor.hpp"

namespace ringtail::daemon {

/// What the main thread does while the actors serve: it waits for a signal, and keeps a supervisor
/// informed. Unless that asks for a watchdog, it wakes only when something has changed.
class MainThread {
 public:
  /// `endings` must be blocked in every thread.
  static Result<std::shared_ptr<MainThread>> create(const sigset_t& endings);

  /// For the service's hooks. Any thread may call these.
  void note_ready();
  void note_change() const;

  /// Returns at one of the signals.
  void run(caf::actor_system& system, const actors::ServiceActor& service);

 private:
  UniqueFd signals_;
  UniqueFd news_;
  std::atomic<bool> is_ready_ = false;
};

}  // namespace ringtail::daemon
