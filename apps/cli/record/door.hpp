#pragma once

#include <poll.h>

#include <map>
#include <vector>

#include "apps/flags/flags.hpp"
#include "protocol/messages/record_door.hpp"
#include "protocol/os/frame.hpp"

namespace ringtail::cli {

/// Lets in the descendants that cannot reach the daemon themselves; see
/// protocol/messages/record_door.hpp.
class Door {
 public:
  /// For the descendants of `ancestor`.
  Door(Home home, pid_t ancestor) : home_(std::move(home)), ancestor_(ancestor) {}

  /// Listens, and marks this process, and so all that it starts.
  Result<> open(bool allows_blocking);

  /// Or takes a socket that listens already, until it is removed by its number.
  void add(UniqueFd listener) { listeners_.push_back(std::move(listener)); }
  void remove(int listener) {
    std::erase_if(listeners_, [&](const UniqueFd& fd) { return fd.get() == listener; });
  }

  /// For the command to inherit as `app::kInheritedDoor`.
  int inheritance() const { return inheritance_.get(); }

  /// Adds what to wait for before the next `serve`.
  void watch(std::vector<pollfd>& watched) const;

  /// Passes those who have knocked to the daemon. Never blocks.
  void serve();

  /// Names those who were not let in.
  Words warnings() const;

 private:
  Result<> listen(const app::RecordMark& mark);
  void admit(UniqueFd caller);
  /// False while the caller has said nothing.
  bool answer(UniqueFd& caller);
  Result<> pass_to_daemon(UniqueFd caller) const;

  Home home_;
  pid_t ancestor_;
  std::vector<UniqueFd> listeners_;
  UniqueFd inherited_listener_;
  UniqueFd inheritance_;
  std::vector<UniqueFd> callers_;
  /// The names of programs, by pid.
  std::map<pid_t, std::string> declined_;
};

}  // namespace ringtail::cli
