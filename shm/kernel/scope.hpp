#pragma once

#include <cstdint>
#include <vector>

#include "protocol/session/config.hpp"
#include "shm/kernel/tasks.hpp"

namespace ringtail::kernel {

/// Pairs of pid and tid.
using Threads = std::vector<std::pair<std::int32_t, std::int32_t>>;

/// The processes whose kernel events a session records.
struct Scope {
  /// From the kernel domain's trackers.
  static Scope of(const std::vector<Tracker>& trackers, std::int32_t launcher);

  bool is_system_wide() const { return !only_pids && !only_trees; }

  /// Whether the processes that those now in it start are in it too.
  bool has_descendants() const { return !only_pids; }

  /// The threads that are in it now, sorted.
  Threads threads() const;

  /// The same, with all that /proc says of them.
  std::vector<Task> tasks() const;

  /// Whether one of its processes runs a set-user-id program, or the like.
  bool has_privileged_process() const;

  bool only_pids = false;
  bool only_trees = false;
  std::vector<std::int32_t> pids;
  std::vector<std::int32_t> trees;
  /// A process that is tracked only for what it will start, which is recorded from its exec on.
  std::int32_t launcher = 0;

  bool operator==(const Scope&) const = default;
};

}  // namespace ringtail::kernel
