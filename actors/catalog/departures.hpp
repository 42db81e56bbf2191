#pragma once

#include <deque>
#include <set>
#include <vector>

#include "protocol/os/system.hpp"
#include "shm/store/catalog.hpp"

namespace ringtail::actors {

/// The processes with buffers of their own that have disconnected, but may still be writing.
class Departures {
 public:
  void add(const store::Owner& process) { departed_.insert(process); }
  void remove(const store::Owner& process) { departed_.erase(process); }
  bool empty() const { return departed_.empty(); }

  /// Those that have ended, and whose rings can now go. A snapshot session keeps the latest.
  std::vector<store::Owner> take_ended(SessionMode mode) {
    constexpr std::size_t kMostInSnapshots = 128;
    std::erase_if(departed_, [this](const store::Owner& process) {
      const bool has_ended = process_has_ended(process.pid);
      if (has_ended) {
        ended_.push_back(process);
      }
      return has_ended;
    });
    std::vector<store::Owner> gone;
    for (; ended_.size() > (mode == SessionMode::snapshot ? kMostInSnapshots : 0);
         ended_.pop_front()) {
      gone.push_back(ended_.front());
    }
    return gone;
  }

 private:
  std::set<store::Owner> departed_;
  /// Oldest first.
  std::deque<store::Owner> ended_;
};

}  // namespace ringtail::actors
