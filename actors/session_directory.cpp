#include "actors/session_directory.hpp"

#include <unistd.h>

#include "actors/session_loader.hpp"
#include "protocol/os/system.hpp"
#include "protocol/rules/nearest.hpp"
#include "protocol/session/edits.hpp"
#include "protocol/session/kernel_rules.hpp"

namespace ringtail::actors {
namespace {

std::string qualified_name(const SessionDirectory::Entry& session) {
  return std::to_string(session.owner) + "/" + session.settings.name;
}

std::string logged_name(const std::string& name, std::uint32_t owner) {
  return quote(name) + (owner == ::geteuid() ? "" : " of user " + std::to_string(owner));
}

}  // namespace

Result<SessionDirectory::Entry> SessionDirectory::find(std::uint32_t user,
                                                       const std::string& name) const {
  if (const auto own = sessions_.find({name, user}); own != sessions_.end()) {
    return own->second;
  }
  std::vector<Entry> found;
  std::vector<std::string> names;
  for (Entry& session : visible_to(user)) {
    names.push_back(session.settings.name);
    if (session.settings.name == name || qualified_name(session) == name) {
      found.push_back(std::move(session));
    }
  }
  if (found.size() == 1) {
    return found.front();
  }
  const std::string shown = name.substr(0, kMaxEventNameLength);
  if (found.empty()) {
    return fail(ErrorCode::session_not_found,
                "there is no session " + quote(shown) + nearest_hint(shown, names));
  }
  std::string choices;
  for (const Entry& session : found) {
    choices += (choices.empty() ? "" : " or ") + quote(qualified_name(session));
  }
  return fail(ErrorCode::invalid_argument,
              "several users have a session " + quote(shown) + "; say " + choices);
}

Result<SessionDirectory::Entry> SessionDirectory::find_exactly(std::uint32_t user,
                                                               const std::string& name) const {
  Result<Entry> found = find(user, name);
  if (found && found->owner != user && qualified_name(*found) != name) {
    return fail(ErrorCode::session_not_found, "there is no session " + quote(name) +
                                                  "; a trigger names another user's as " +
                                                  quote(qualified_name(*found)));
  }
  return found;
}

std::vector<SessionDirectory::Entry> SessionDirectory::visible_to(std::uint32_t user) const {
  std::vector<Entry> visible;
  for (const auto& [key, session] : sessions_) {
    if (user == 0 || session.owner == user) {
      visible.push_back(session);
    }
  }
  return visible;
}

std::string SessionDirectory::name_for(std::uint32_t user, const Entry& session) const {
  const std::string& name = session.settings.name;
  const bool is_plain =
      session.owner == user || std::distance(sessions_.lower_bound({name, 0}),
                                             sessions_.upper_bound({name, UINT32_MAX})) == 1;
  return is_plain ? name : qualified_name(session);
}

void SessionDirectory::list(std::uint32_t user, const Answer<Reply>& answer) {
  Gather<SessionConfig> configs;
  std::vector<std::string> names;
  for (const Entry& session : visible_to(user)) {
    names.push_back(name_for(user, session));
    actor_.ask(session.actor, DescribeSession{}, configs.next());
  }
  configs.then([names, answer](const Gather<SessionConfig>::All& results) {
    SessionList list;
    for (std::size_t index = 0; index < results.size(); ++index) {
      if (results[index]) {
        list.sessions.emplace_back(*results[index]).settings.name = names[index];
      }
    }
    answer(std::move(list));
  });
}

void SessionDirectory::create(const Peer& peer, const request::CreateSession& create,
                              const Answer<Reply>& answer) {
  Result<SessionConfig> config = configure(peer.uid, create.settings, create.trace_directory);
  if (!config) {
    return answer(fail(config.error()));
  }
  Credentials owner = peer.credentials();
  owner.umask = create.umask;
  add({{.id = random_id(),
        .config = std::move(*config),
        .clock = sinks::describe_clock(),
        .creator_pid = peer.pid,
        .owner = std::move(owner)}},
      create.settings.output.empty() ? OpenSession::Kind::default_output
                                     : OpenSession::Kind::chosen_output,
      answer);
}

void SessionDirectory::load(const Peer& peer, const request::LoadSession& load,
                            const Answer<Reply>& answer) {
  const Key key{load.config.settings.name, peer.uid};
  const Serve serve = [this, peer, key, load](const Request& request, const Answer<Reply>& served) {
    const auto own = sessions_.find(key);
    if (const auto* wanted = std::get_if<request::CreateSession>(&request)) {
      create(peer, {wanted->settings, load.trace_directory, load.umask}, served);
    } else if (own == sessions_.end()) {
      served(fail(ErrorCode::session_not_found, "there is no session " + quote(key.first)));
    } else if (std::holds_alternative<request::DestroySession>(request)) {
      destroy(own->second, served);
    } else {
      actor_.ask(own->second.actor, Command{peer, request}, served);
    }
  };
  load_session(load, environment_.home, serve, answer);
}

void SessionDirectory::load_at_start(SessionConfig config, const Answer<Nothing>& done) {
  const Credentials own = Credentials::current();
  const std::string name = config.settings.name;
  if (sessions_.contains({name, own.uid})) {
    environment_.log->info("session {} exists, and is not loaded again", quote(name));
    return done(Nothing{});
  }
  load({::getpid(), own.uid, own.gid, own.groups}, {.config = std::move(config)},
       [this, name, done](const Result<Reply>& loaded) {
         if (!loaded) {
           environment_.log->error("session {} is not loaded: {}", quote(name),
                                   loaded.error().message);
           return done(Nothing{});
         }
         for (const std::string& warning : std::get<SessionStatus>(*loaded).warnings) {
           environment_.log->warn("session {}: {}", quote(name), warning);
         }
         done(Nothing{});
       });
}

void SessionDirectory::restore(store::StoredSession stored, const Answer<Nothing>& done) {
  const std::string name = logged_name(stored.record.config.settings.name, stored.record.owner.uid);
  const auto go_on = [done, is_due = std::make_shared<bool>(true)] {
    if (std::exchange(*is_due, false)) {
      done(Nothing{});
    }
  };
  // A stalled output must not keep the whole daemon waiting.
  const SessionConfig& config = stored.record.config;
  if (config.active && has_kernel_channel(config)) {
    actor_.after(std::chrono::seconds(3), go_on);
  } else {
    go_on();
  }
  add(std::move(stored), OpenSession::Kind::restored,
      [this, name, go_on](const Result<Reply>& opened) {
        environment_.log->warn(
            "session {} of the last daemon {}", name,
            opened ? "is restored" : "is not restored: " + opened.error().message);
        go_on();
      });
}

void SessionDirectory::destroy(const Entry& session, const Answer<Reply>& answer,
                               const Peer& asker) {
  actor_.ask(session.actor, Command{asker, request::DestroySession{}},
             [this, key = Key{session.settings.name, session.owner}, id = session.id,
              answer](Result<Reply> reply) {
               // At shutdown, and when a load replaces the session, no client is told.
               if (const auto* last = reply ? std::get_if<SessionStatus>(&*reply) : nullptr) {
                 for (const std::string& warning : last->warnings) {
                   environment_.log->warn("session {} ends: {}", logged_name(key.first, key.second),
                                          warning);
                 }
               }
               forget(key, id);
               answer(std::move(reply));
             });
}

Result<SessionConfig> SessionDirectory::configure(std::uint32_t owner,
                                                  const SessionSettings& wanted,
                                                  const std::string& trace_directory) const {
  constexpr std::size_t kMostSessions = 1024;
  if (sessions_.size() >= kMostSessions) {
    return fail(ErrorCode::limit_exceeded, "a daemon holds at most 1024 sessions");
  }
  RINGTAIL_TRY(environment_.users->check_room_for_session(owner, visible_to(owner).size()));
  Home home = environment_.home;
  if (!trace_directory.empty()) {
    home.trace_directory = trace_directory;
  }
  RINGTAIL_LET(config, make_session(wanted, home, std::time(nullptr)));
  config.owner = owner;
  SessionSettings& settings = config.settings;
  const std::string stem = settings.name;
  for (int copy = 2; sessions_.contains({settings.name, owner}); ++copy) {
    if (!wanted.name.empty()) {
      return fail(ErrorCode::session_exists, "session " + quote(stem) + " already exists");
    }
    settings.name = stem + "-" + std::to_string(copy);
  }
  for (const Entry& session : visible_to(owner)) {
    if (!session.settings.output.empty() && session.settings.output == settings.output) {
      return fail(ErrorCode::already_exists, "session " + quote(name_for(owner, session)) +
                                                 " already writes to " + quote(settings.output));
    }
  }
  return std::move(config);
}

void SessionDirectory::add(store::StoredSession stored, OpenSession::Kind kind,
                           const Answer<Reply>& answer) {
  if (!environment_.survives_bus_errors && !stored.record.config.settings.shm_path.empty()) {
    return answer(
        fail(ErrorCode::unsupported,
             "rings cannot be in files, since the service's host does not handle SIGBUS"));
  }
  Entry entry{.id = stored.record.id,
              .owner = stored.record.owner.uid,
              .creator_pid = stored.record.creator_pid,
              .settings = stored.record.config.settings};
  const Result<SessionActor> spawned =
      spawn_session(actor_.system(), environment_, std::move(stored));
  if (!spawned) {
    return answer(fail(spawned.error()));
  }
  entry.actor = *spawned;
  entry.only_own_programs =
      environment_.users->records_only_own_programs(entry.owner, entry.settings);
  if (entry.settings.mode != SessionMode::regular || kind == OpenSession::Kind::default_output) {
    entry.settings.output.clear();
  }
  const Key key{entry.settings.name, entry.owner};
  sessions_[key] = entry;
  actor_.monitor(entry.actor, [this, key, id = entry.id] { forget(key, id); });
  actor_.ask(entry.actor, OpenSession{kind},
             [this, key, id = entry.id, answer](Result<SessionStatus> status) {
               if (!status) {
                 forget(key, id);
                 return answer(fail(status.error()));
               }
               environment_.log->info("session {} is open", logged_name(key.first, key.second));
               answer(std::move(*status));
             });
  hooks_.added(entry);
}

void SessionDirectory::forget(const Key& key, std::uint64_t id) {
  if (const auto found = sessions_.find(key); found != sessions_.end() && found->second.id == id) {
    environment_.log->info("session {} has ended", logged_name(key.first, key.second));
    sessions_.erase(found);
    hooks_.removed();
  }
}

}  // namespace ringtail::actors
