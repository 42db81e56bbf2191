#pragma once

#include <ringtail/state.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "protocol/os/home.hpp"
#include "shm/tracer/arming.hpp"
#include "shm/tracer/callback_list.hpp"
#include "shm/tracer/probe_table.hpp"
#include "shm/tracer/site_table.hpp"

namespace ringtail::tracer {

/// What call sites no longer point to. It is freed, after a grace period, at the end of the scope,
/// which must not hold the registry's mutex.
class Retired {
 public:
  Retired() = default;
  Retired(const Retired&) = delete;
  Retired& operator=(const Retired&) = delete;
  ~Retired();

  /// Makes `site` point to `armed`, and keeps what it pointed to.
  void swap_in(Site& site, std::unique_ptr<const Armed> armed);

  /// Waits for readers even if nothing is kept: another thread may have retired it just before.
  void wait_regardless() { must_wait_ = true; }

 private:
  std::vector<std::unique_ptr<const Armed>> kept_;
  bool must_wait_ = false;
};

/// What this program knows of one daemon.
struct DaemonState {
  enum class Presence : std::uint8_t { unknown, absent, connected };

  Home home;
  Presence presence = Presence::unknown;
  /// The last declaration that its plans cover.
  std::uint64_t answered = 0;
  /// A wait for it has timed out, so it is not waited for again until it answers.
  bool overdue = false;
  std::vector<ActiveChannel> channels;
  std::vector<std::int32_t> lineage;
  std::vector<std::string> problems;

  void report(const std::string& problem);
};

/// All that the program's threads and libringtail's own thread share, under one mutex. Recording
/// an event never looks at it.
struct Registry {
  /// Brings `sites`, or every site, in line with the plans, the probes and the providers.
  void arm(std::vector<Site>& sites, Retired& retired);
  void arm_all(Retired& retired);

  /// The way out when arming runs out of memory halfway: disables every site, and allocates
  /// nothing. The next change arms them again.
  void disarm_all() noexcept;

  /// Tells every daemon, when our thread next looks for work.
  void report(const std::string& problem);

  /// With the mutex not held. True if a perf counter has failed since the last call.
  bool report_counter_failure();

  template <class Action>
  void for_each_buffer(const Action& action) const {
    for (const DaemonState& daemon : daemons) {
      for (const ActiveChannel& channel : daemon.channels) {
        action(*channel.buffer);
      }
    }
  }

  /// Finds out how far the process's clock is from the host's, if anything is being recorded.
  void learn_clock();

  /// Waits on `answered`; false if `condition` does not hold in time.
  bool wait_for(std::unique_lock<std::mutex>& lock, std::chrono::nanoseconds timeout,
                const std::function<bool()>& condition);

  std::mutex mutex;
  /// Notified when a daemon has answered, and when our thread starts or ends.
  std::condition_variable answered;

  SiteTable table;
  ProbeTable probes;
  ContextProviders providers;
  CallbackList<ringtail_site_visitor> site_watchers{mutex};
  CallbackList<ringtail_state_callback> state_callbacks{mutex};
  std::vector<DaemonState> daemons;
  /// Counts changes to the table.
  std::uint64_t declaration = 1;
  /// Names this process to its daemons; see app::Hello.
  std::uint64_t instance = 0;
  bool allows_blocking = false;
  bool knows_clock = false;
};

}  // namespace ringtail::tracer
