#pragma once

#include <sys/types.h>

#include "apps/flags/flags.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::cli {

/// A signal does not say whether it was sent to a process or to its group. So an idle child stays
/// in this process's group: what reaches it too was sent to the group. `wait` does not see it.
class GroupWitness {
 public:
  GroupWitness() = default;
  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;
  ~GroupWitness();

  /// Every signal must be blocked. `command` is the end of this process's command line.
  Result<> start(const Words& command);

  pid_t pid() const { return pid_; }

  /// Whether the signal `number`, which this process has just taken, was sent to the group.
  bool saw(int number);

  /// Stops this process with `signal` until it is continued, or `process` (0 for none) is.
  void stop_along_with(pid_t process, int signal);

 private:
  struct Order;
  [[noreturn]] static void serve(int socket, int parent_state);
  bool give(const Order& order);

  UniqueFd socket_;
  pid_t pid_ = -1;
};

/// Takes the blocked signal `number` if it is pending, or comes within `milliseconds`.
bool take_signal(int number, long milliseconds = 0);

}  // namespace ringtail::cli
