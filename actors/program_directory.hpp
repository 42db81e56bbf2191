#pragma once

#include <map>

#include "actors/session_directory.hpp"

namespace ringtail::actors {

/// The service actor's programs. It keeps each session told of those that it may record.
class ProgramDirectory {
 public:
  struct Hooks {
    std::function<std::vector<SessionDirectory::Entry>()> sessions;
    /// A program has come or gone.
    std::function<void()> changed;
  };

  ProgramDirectory(ActorState<ServiceActor>& actor, const Environment& environment, Hooks hooks)
      : actor_(actor), environment_(environment), hooks_(std::move(hooks)) {}

  /// Spawns the connection's actor, or has the sessions warn that it was refused.
  void add(Result<Accepted> connection);

  /// Answers when every session has planned for the program. True if it is a new one.
  bool announce(const Announce& announce, const Answer<Nothing>& answer);
  void complain(const Complain& complaint) const { tell_sessions(complaint); }
  void introduce_to(const SessionDirectory::Entry& session) const;

  ProgramList list(Domain domain) const;
  std::size_t size() const { return apps_.size(); }
  void disconnect_all() const;

 private:
  struct Entry {
    AppActor actor;
    /// Null until it has announced itself.
    ProgramPtr program;
  };

  template <Message M>
  void tell_sessions(const M& message) const {
    for (const SessionDirectory::Entry& session : hooks_.sessions()) {
      tell(session.actor, message);
    }
  }

  ActorState<ServiceActor>& actor_;
  const Environment& environment_;
  Hooks hooks_;
  std::map<std::uint64_t, Entry> apps_;
  std::uint64_t last_id_ = Complain::kUnknownProgram;
};

}  // namespace ringtail::actors
