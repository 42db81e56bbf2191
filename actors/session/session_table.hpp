#pragma once

#include <map>
#include <string>
#include <vector>

#include "actors/session/session_actor.hpp"

namespace ringtail::actors {

struct SessionEntry {
  SessionActor actor;
  std::uint64_t id = 0;
  std::uint32_t owner = 0;
  std::int32_t creator_pid = 0;
  /// As the session was created, but with no output unless it streams to a chosen one.
  SessionSettings settings;
};

/// A daemon's sessions, by owner and name. A user finds only their own. Root finds everybody's: by
/// name if that is root's own or only one user's, and always as "UID/NAME".
class SessionTable {
 public:
  void add(const SessionEntry& session) { sessions_[key_of(session)] = session; }
  /// False if it is not there.
  bool remove(const SessionEntry& session);

  Result<SessionEntry> find(std::uint32_t user, const std::string& name) const;
  /// For triggers, whose names anybody might take later: another user's session is only UID/NAME.
  Result<SessionEntry> find_exactly(std::uint32_t user, const std::string& name) const;
  Result<SessionEntry> find_own(std::uint32_t user, const std::string& name) const;

  std::vector<SessionEntry> visible_to(std::uint32_t user) const;
  std::vector<SessionEntry> all() const { return visible_to(0); }
  bool contains(std::uint64_t id) const;
  std::size_t size() const { return sessions_.size(); }

  /// The shortest name by which `user` finds the session.
  std::string name_for(std::uint32_t user, const SessionEntry& session) const;

  /// The configuration of a new session of `owner`, with a name and an output that are free.
  Result<SessionConfig> configure(std::uint32_t owner, const SessionSettings& wanted,
                                  const Home& home) const;

 private:
  using Key = std::pair<std::string, std::uint32_t>;
  static Key key_of(const SessionEntry& session) { return {session.settings.name, session.owner}; }

  std::map<Key, SessionEntry> sessions_;
};

}  // namespace ringtail::actors
