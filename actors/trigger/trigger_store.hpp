#pragma once

// Triggers outlive their daemon in files of its home. These functions block.

#include <optional>
#include <string>
#include <vector>

#include "actors/trigger/trigger.hpp"
#include "protocol/os/home.hpp"
#include "shm/store/session_store.hpp"

namespace ringtail::actors {

/// Stored, so only append.
struct TriggerRecord {
  /// Random; also the id of the trigger's own session.
  std::uint64_t id = 0;
  Credentials owner;
  TriggerStatus status;
  /// The id of the session that an event rule is bound to, or whose level was last looked at.
  std::uint64_t session = 0;
  LevelWatch level;
  RINGTAIL_WIRE(id, owner, status, session, level)
};

struct StoredTrigger {
  TriggerRecord record;
  /// Its own session, if a killed daemon has left that.
  std::optional<store::StoredSession> rule_session;
};

/// Where triggers' own sessions keep their state, apart from that of users' sessions.
Home home_of_rule_sessions(const Home& home);

/// What cannot be read is named in `problems`.
std::vector<StoredTrigger> load_stored_triggers(const Home& home,
                                                std::vector<std::string>& problems);

Result<> store_triggers(const Home& home, const std::vector<TriggerRecord>& records);

}  // namespace ringtail::actors
