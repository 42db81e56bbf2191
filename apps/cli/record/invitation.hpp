#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "apps/cli/record/door.hpp"
#include "protocol/messages/record_door.hpp"
#include "protocol/os/process_tree.hpp"

namespace ringtail::cli {

/// Leads running processes to the daemon, whatever their environment and namespaces; see
/// protocol/messages/record_door.hpp. Its end takes the mark from every process that has it.
class Invitation {
 public:
  Invitation(const Home& home, pid_t ancestor);
  Invitation(const Invitation&) = delete;
  Invitation& operator=(const Invitation&) = delete;
  ~Invitation();

  /// Marks and wakes those of `family` that need it. Returns the new ones among them that were not
  /// born with a way to the door.
  std::vector<Descendant> extend(const std::vector<Descendant>& family);

  /// Also those that have lost their parents since.
  std::vector<Descendant> marked() const;

  /// The last reason why a process could not be invited; empty if all were.
  const std::string& obstacle() const { return obstacle_; }

  Door& door() { return door_; }

  /// Adds what becomes readable when `extend` is due, since a network namespace may be empty.
  void watch_inhabitants(std::vector<pollfd>& watched) const;

 private:
  /// Its sockets keep a namespace and its devices alive, so they go with its last process.
  struct Network {
    /// Not open if it could not be entered.
    int listener = -1;
    UniqueFd sender;
    /// Of one of its processes.
    UniqueFd end;
  };

  /// Each returns false if the process had what it would get.
  bool open_door_for(const Descendant& process, const std::string& network);
  bool mark(const Descendant& process);

  pid_t ancestor_;
  app::RecordMark mark_;
  Door door_;
  std::map<std::string, Network> networks_;
  std::map<pid_t, rlim_t> earlier_limits_;
  std::set<pid_t> seen_;
  std::string obstacle_;
};

}  // namespace ringtail::cli
