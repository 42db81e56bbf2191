#pragma once

// How an event rule fires a trigger: a session of its own records the rule, and its packets come
// here in place of a disk.

#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "actors/model/trigger.hpp"
#include "shm/sinks/sink.hpp"

namespace ringtail::actors {

/// Passes firings from that session's drain thread to the trigger's actor.
class Sightings {
 public:
  struct Seen {
    /// The trigger's count of firings.
    std::uint64_t fired = 0;
    RecentFirings known;
    std::set<std::string> warnings;
  };

  /// `wake` is called when there is something to take, and not again until it is taken.
  Sightings(std::uint64_t fired, std::function<void()> wake)
      : seen_{fired}, wake_(std::move(wake)) {}

  void add(const Seen& more);
  Seen take();

 private:
  std::mutex mutex_;
  Seen seen_;
  std::function<void()> wake_;
  bool has_woken_ = false;
};

/// Counts every event, also those that the rings had no room for, and decodes those that a
/// notification is due for. It reports at each call of `settle`.
std::unique_ptr<sinks::Sink> make_event_watch(const TriggerConfig& trigger, std::uint64_t fired,
                                              std::shared_ptr<Sightings> sightings);

}  // namespace ringtail::actors
