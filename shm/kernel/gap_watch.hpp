#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "shm/kernel/attaching.hpp"
#include "shm/kernel/translator.hpp"

namespace ringtail::kernel {

/// Looks for the ways in which the kernel withholds a channel's events without counting them. It
/// names each, and attaches again where that helps.
class GapWatch {
 public:
  /// All three must outlive it.
  GapWatch(const Attached& attached, const PerfRings& rings, Tasks& tasks)
      : attached_(attached), rings_(rings), tasks_(tasks) {}

  /// Follows the process again, with what it has started since.
  void rejoin(const Detached& process);

  /// Attaches to the CPUs that have come online since the last call. Returns whether there are any.
  bool look_at_cpus();

  void look_at_bpf_programs();

  /// Only the first warning about each `subject` is kept.
  void warn(const std::string& subject, std::string warning);
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Threads unfollowed_threads_of(std::int32_t pid) const;

  const Attached& attached_;
  const PerfRings& rings_;
  Tasks& tasks_;
  std::optional<std::set<std::uint32_t>> online_;
  std::set<std::string> subjects_;
  std::vector<std::string> warnings_;
};

}  // namespace ringtail::kernel
