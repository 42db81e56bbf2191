#pragma once

#include <map>

#include "actors/session_actor.hpp"

namespace ringtail::actors {

/// The service actor's sessions, by owner and name. A user finds only their own. Root finds
/// everybody's: by name if that is root's own or only one user's, and always as "UID/NAME".
class SessionDirectory {
 public:
  struct Entry {
    SessionActor actor;
    std::uint64_t id = 0;
    std::uint32_t owner = 0;
    std::int32_t creator_pid = 0;
    /// As the session was created, but with no output unless it streams to a chosen one.
    SessionSettings settings;
    bool only_own_programs = false;

    bool may_record(const Program& program) const {
      return !only_own_programs || program.peer.uid == owner;
    }
  };

  struct Hooks {
    /// A session has been spawned, and knows no program yet.
    std::function<void(const Entry&)> added;
    std::function<void()> removed;
  };

  SessionDirectory(ActorState<ServiceActor>& actor, const Environment& environment, Hooks hooks)
      : actor_(actor), environment_(environment), hooks_(std::move(hooks)) {}

  Result<Entry> find(std::uint32_t user, const std::string& name) const;
  /// For triggers, whose names anybody might take later: another user's session is only UID/NAME.
  Result<Entry> find_exactly(std::uint32_t user, const std::string& name) const;
  std::vector<Entry> visible_to(std::uint32_t user) const;
  std::vector<Entry> all() const { return visible_to(0); }
  bool empty() const { return sessions_.empty(); }

  void list(std::uint32_t user, const Answer<Reply>& answer);
  void create(const Peer& peer, const request::CreateSession& create, const Answer<Reply>& answer);
  void load(const Peer& peer, const request::LoadSession& load, const Answer<Reply>& answer);
  /// For the daemon's own user, unless a session of that name was restored. Failure is only logged.
  void load_at_start(SessionConfig config, const Answer<Nothing>& done);
  /// Answers at once, or for a session that records the kernel when that is attached again.
  void restore(store::StoredSession stored, const Answer<Nothing>& done);

  /// The name is free again when it answers.
  void destroy(const Entry& session, const Answer<Reply>& answer, const Peer& asker = {});

 private:
  using Key = std::pair<std::string, std::uint32_t>;

  /// The configuration of a new session of `owner`, with a name and an output that are free.
  Result<SessionConfig> configure(std::uint32_t owner, const SessionSettings& wanted,
                                  const std::string& trace_directory) const;
  void add(store::StoredSession stored, OpenSession::Kind kind, const Answer<Reply>& answer);
  void forget(const Key& key, std::uint64_t id);

  /// The shortest name by which `user` finds the session.
  std::string name_for(std::uint32_t user, const Entry& session) const;

  ActorState<ServiceActor>& actor_;
  const Environment& environment_;
  Hooks hooks_;
  std::map<Key, Entry> sessions_;
};

}  // namespace ringtail::actors
