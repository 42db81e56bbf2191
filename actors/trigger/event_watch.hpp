#pragma once

// How an event rule fires a trigger: a session of its own records the rule, and its packets come
// here in place of a disk.

#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "actors/trigger/trigger.hpp"
#include "shm/sinks/sink.hpp"

namespace ringtail::actors {

/// Passes firings from that session's drain thread to the trigger's actor.
class PendingFirings {
 public:
  struct Batch {
    /// The trigger's count of firings.
    std::uint64_t fired = 0;
    RecentFirings known;
    std::set<std::string> warnings;
  };

  /// `wake` is called when there is something to take, and not again until it is taken.
  PendingFirings(std::uint64_t fired, std::function<void()> wake)
      : batch_{fired}, wake_(std::move(wake)) {}

  void add(const Batch& more);
  Batch take();

 private:
  std::mutex mutex_;
  Batch batch_;
  std::function<void()> wake_;
  bool has_woken_ = false;
};

/// Counts every event, also those that the rings had no room for, and decodes those that a
/// notification is due for. It reports at each call of `settle`.
std::unique_ptr<sinks::Sink> make_event_watch(const TriggerConfig& trigger, std::uint64_t fired,
                                              std::shared_ptr<PendingFirings> firings);

}  // namespace ringtail::actors
