#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "protocol/ctf/remarks.hpp"

namespace ringtail::store {

/// A process, as a session must know it in order to tell it from others with the same vpid.
struct Registration {
  ProcessRemark remark;
  /// The inode of its pid namespace; 0 if the daemon may not look.
  std::uint64_t pid_namespace = 0;
  RINGTAIL_WIRE(remark, pid_namespace)
};

/// Gives each pid namespace an id space, and each process the time from which its vpid is its own;
/// see protocol/ctf/remarks.hpp. A space is used again once its processes have ended, so a session
/// has only as many as were alive at once.
class Namesakes {
 public:
  struct Holder : Registration {
    /// False for the first to have its vpid in the daemon's own namespace, as nearly all are.
    bool needs_remark = false;
    bool is_connected = true;
  };

  /// Fills in the space and the time, unless the process is known.
  const Holder& admit(const Registration& process, std::uint64_t now);

  /// The process has disconnected. It keeps its vpid for as long as it lives.
  void release(std::uint64_t instance);

  /// Takes over what an earlier daemon has decided.
  void restore(const Registration& process);
  /// From now on, any vpid may have been used before.
  void forget_history() { has_forgotten_ = true; }
  /// For a process that recorded under an earlier daemon, and so is no new one.
  void welcome_back(const Registration& process);

  /// Lets go of the processes that have ended.
  void sweep();
  bool holds(std::uint64_t instance) const { return places_.contains(instance); }

 private:
  struct Space {
    std::uint64_t pid_namespace = 0;
    /// By vpid.
    std::map<std::int32_t, Holder> holders;
    std::vector<bool> was_used;
  };

  std::uint32_t space_for(const Registration& process);
  Holder& put(const Holder& holder);

  std::vector<Space> spaces_{1};
  /// Spaces and vpids, by instance.
  std::unordered_map<std::uint64_t, std::pair<std::uint32_t, std::int32_t>> places_;
  std::size_t sweep_at_ = 0;
  bool has_forgotten_ = false;
};

}  // namespace ringtail::store
