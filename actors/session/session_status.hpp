#pragma once

// A session's status, from what its parts report.

#include <string>
#include <vector>

#include "actors/programs/programs_actor.hpp"
#include "protocol/session/edit_requests.hpp"

namespace ringtail::actors {

/// What makes the trace less than was asked for, each once, for every later status.
class Warnings {
 public:
  /// False if it is not new, or there is no more room.
  bool add(const std::string& warning);
  const std::vector<std::string>& all() const { return lines_; }

 private:
  std::vector<std::string> lines_;
};

/// Appends the next channel's part.
void add_to(SessionStatus& status, ChannelReport report);
void add_to(SessionStatus& status, const CatalogReport& report);
/// Moves what the sink has given up from recorded to lost.
void add_to(SessionStatus& status, const sinks::Shortfall& shortfall);

/// Says which of the rules that have just been enabled record nothing, and why.
std::vector<std::string> idle_rules(const request::EnableRules& enabled, const SeenEvents& seen);

}  // namespace ringtail::actors
