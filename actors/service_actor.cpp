#include "actors/service_actor.hpp"

#include <sys/epoll.h>

#include <map>

#include "actors/model/session_files.hpp"
#include "actors/session_actor.hpp"
#include "protocol/base/system.hpp"
#include "protocol/control/session_edits.hpp"
#include "protocol/rules/nearest.hpp"

namespace ringtail::actors {
namespace {

class Service : public ActorState<ServiceActor> {
 public:
  Service(Self self, ServiceOptions options, Environment environment, Endpoints endpoints,
          std::vector<drain::StoredSession> stored)
      : ActorState(self),
        options_(std::move(options)),
        environment_(std::move(environment)),
        endpoints_(std::move(endpoints)),
        stored_(std::move(stored)) {}

  void start() {
    for (drain::StoredSession& stored : std::exchange(stored_, {})) {
      const std::string name = quote(stored.record.config.settings.name);
      add_session(std::move(stored), OpenSession::Kind::restored,
                  [this, name](const Result<Reply>& opened) {
                    environment_.log->warn(
                        "session {} of the last daemon {}", name,
                        opened ? "is restored" : "is not restored: " + opened.error().message);
                  });
    }
    listen(apps_watch_, endpoints_.apps, &Service::add_app);
    // Clients wait for the programs that were there first, so that a session misses none.
    awaited_programs_ = wake_waiting_programs(environment_.home);
    if (awaited_programs_ == 0) {
      return admit_clients();
    }
    after(std::chrono::milliseconds(400), [this] { admit_clients(); });
  }

  void handle(Command command, const Answer<Reply>& answer) {
    if (command.peer.uid != 0 && command.peer.uid != ::geteuid()) {
      return answer(fail(ErrorCode::permission_denied, "the daemon belongs to another user"));
    }
    if (stopping_) {
      return answer(fail(ErrorCode::no_daemon, "the daemon is stopping"));
    }
    std::visit([&](const auto& request) { serve(request, command, answer); }, command.request);
  }

  void handle(const Announce& announce, const Answer<Nothing>& answer) {
    const auto found = apps_.find(announce.program->id);
    if (found == apps_.end()) {
      return answer(Nothing{});
    }
    const bool is_new = std::exchange(found->second.program, announce.program) == nullptr;
    Gather<Nothing> planned;
    for (const auto& [name, session] : sessions_) {
      ask(session.actor, announce, planned.next());
    }
    planned.then([answer](const Gather<Nothing>::All&) { answer(Nothing{}); });
    awaited_programs_ -= is_new && awaited_programs_ > 0 ? 1 : 0;
    if (awaited_programs_ == 0) {
      admit_clients();
    }
  }

  void handle(const Complain& complaint, const Answer<Nothing>& answer) {
    tell_sessions(complaint);
    answer(Nothing{});
  }

  void handle(Shutdown /*shutdown*/, const Answer<Nothing>& answer) {
    stopping_ = true;
    apps_watch_.reset();
    control_watch_.reset();
    vacate_home(environment_.home);
    Gather<Reply> destroyed;
    for (const auto& [name, session] : sessions_) {
      ask(session.actor, Command{.request = request::DestroySession{}}, destroyed.next());
    }
    destroyed.then([this, answer](const Gather<Reply>::All&) {
      for (const auto& [id, app] : apps_) {
        stop(app.actor);
      }
      for (const auto& [id, connection] : connections_) {
        stop(connection);
      }
      answer(Nothing{});
      quit();
    });
  }

 private:
  struct SessionEntry {
    SessionActor actor;
    std::uint64_t id = 0;
    /// Empty unless it streams there.
    std::string output;
  };

  struct AppEntry {
    AppActor actor;
    /// Null until it has announced itself.
    ProgramPtr program;
  };

  using OnConnection = void (Service::*)(Accepted);

  void listen(std::optional<Poller::Watch>& watch, const SharedFd& socket, OnConnection add) {
    watch.emplace(environment_.poller, socket->get(),
                  resumer([this, &watch, &socket, add] { accept(watch, socket, add); }));
    accept(watch, socket, add);
  }

  void accept(std::optional<Poller::Watch>& watch, const SharedFd& socket, OnConnection add) {
    if (!watch) {
      return;
    }
    const Result<> room =
        socket == endpoints_.apps ? check_room_for_program(socket->get()) : Result<>();
    Result<std::optional<Accepted>> next =
        room ? accept_connection(socket->get()) : fail(room.error());
    if (next && *next) {
      (this->*add)(std::move(**next));
    }
    const Result<> armed = next ? watch->arm(EPOLLIN) : fail(next.error());
    if (!armed) {
      // Most likely out of descriptors. Whoever is waiting stays in the backlog meanwhile.
      if (!std::exchange(accept_failing_, true)) {
        environment_.log->error("{}", armed.error().message);
      }
      after(std::chrono::milliseconds(50),
            [this, &watch, &socket, add] { accept(watch, socket, add); });
    }
  }

  void admit_clients() {
    if (!control_watch_ && !stopping_) {
      listen(control_watch_, endpoints_.control, &Service::add_connection);
      watch_idleness();
    }
  }

  void add_app(Accepted connection) {
    const std::uint64_t id = ++last_id_;
    apps_[id].actor =
        spawn_app(system(), environment_, Weak(handle_to_self()), id, std::move(connection));
    monitor(apps_[id].actor, [this, id] {
      apps_.erase(id);
      tell_sessions(Withdraw{id});
    });
  }

  void add_connection(Accepted connection) {
    const std::uint64_t id = ++last_id_;
    connections_[id] =
        spawn_connection(system(), environment_, Weak(handle_to_self()), std::move(connection));
    monitor(connections_[id], [this, id] {
      connections_.erase(id);
      watch_idleness();
    });
  }

  void add_session(drain::StoredSession stored, OpenSession::Kind kind,
                   const Answer<Reply>& answer) {
    const SessionSettings settings = stored.record.config.settings;
    const std::uint64_t id = stored.record.id;
    const Result<SessionActor> actor = spawn_session(system(), environment_, std::move(stored));
    if (!actor) {
      return answer(fail(actor.error()));
    }
    const bool streams =
        settings.mode == SessionMode::regular && kind != OpenSession::Kind::default_output;
    sessions_[settings.name] = {*actor, id, streams ? settings.output : ""};
    monitor(*actor, [this, name = settings.name, id] { forget_session(name, id); });
    ask(*actor, OpenSession{kind},
        [this, name = settings.name, id, answer](Result<SessionStatus> status) {
          if (!status) {
            forget_session(name, id);
            return answer(fail(status.error()));
          }
          environment_.log->info("session {} is open", quote(name));
          answer(std::move(*status));
        });
    for (const auto& [app_id, app] : apps_) {
      if (app.program) {
        tell(*actor, Announce{app.program, app.actor});
      }
    }
  }

  void forget_session(const std::string& name, std::uint64_t id) {
    if (const auto found = sessions_.find(name);
        found != sessions_.end() && found->second.id == id) {
      environment_.log->info("session {} has ended", quote(name));
      sessions_.erase(found);
      watch_idleness();
    }
  }

  template <Message M>
  void tell_sessions(const M& message) {
    for (const auto& [name, session] : sessions_) {
      tell(session.actor, message);
    }
  }

  void watch_idleness() {
    if (options_.idle_time && sessions_.empty() && connections_.empty()) {
      after(*options_.idle_time, [this, since = ++idle_spells_] {
        if (since == idle_spells_ && sessions_.empty() && connections_.empty()) {
          options_.on_idle();
        }
      });
    }
  }

  void serve(const request::Ping& /*ping*/, const Command& /*command*/,
             const Answer<Reply>& answer) {
    answer(DaemonInfo{RINGTAIL_VERSION, ::getpid(), static_cast<std::uint32_t>(sessions_.size()),
                      static_cast<std::uint32_t>(apps_.size()), running_actors(system())});
  }

  void serve(const request::ListSessions& /*list*/, const Command& /*command*/,
             const Answer<Reply>& answer) {
    Gather<SessionConfig> configs;
    for (const auto& [name, session] : sessions_) {
      ask(session.actor, DescribeSession{}, configs.next());
    }
    configs.then([answer](const Gather<SessionConfig>::All& results) {
      SessionList list;
      for (const Result<SessionConfig>& config : results) {
        if (config) {
          list.sessions.push_back(*config);
        }
      }
      answer(std::move(list));
    });
  }

  void serve(const request::ListPrograms& wanted, const Command& /*command*/,
             const Answer<Reply>& answer) {
    ProgramList list;
    for (const auto& [id, app] : apps_) {
      if (!app.program) {
        continue;
      }
      if (ProgramEvents listed = describe(*app.program, wanted.domain);
          wanted.domain == Domain::user || !listed.events.empty()) {
        list.programs.push_back(std::move(listed));
      }
    }
    answer(std::move(list));
  }

  void serve(const request::CreateSession& create, const Command& command,
             const Answer<Reply>& answer) {
    Result<SessionConfig> config = configure(create.settings);
    if (!config) {
      return answer(fail(config.error()));
    }
    add_session({{.id = random_id(),
                  .config = std::move(*config),
                  .clock = drain::describe_clock(),
                  .creator_pid = command.peer.pid}},
                create.settings.output.empty() ? OpenSession::Kind::default_output
                                               : OpenSession::Kind::chosen_output,
                answer);
  }

  void serve(const request::LoadSession& /*load*/, const Command& /*command*/,
             const Answer<Reply>& answer) {
    answer(fail(ErrorCode::unsupported, "this daemon cannot load a session"));
  }

  /// Everything else is a session's business.
  template <class R>
  void serve(const R& request, const Command& command, const Answer<Reply>& answer) {
    const Result<SessionEntry> session = find_session(request.session);
    if (!session) {
      return answer(fail(session.error()));
    }
    if constexpr (std::is_same_v<R, request::DestroySession>) {
      ask(session->actor, command, [this, request, id = session->id, answer](Result<Reply> reply) {
        forget_session(request.session, id);
        answer(std::move(reply));
      });
    } else {
      ask(session->actor, command, answer);
    }
  }

  Result<SessionEntry> find_session(const std::string& wanted) const {
    if (const auto found = sessions_.find(wanted); found != sessions_.end()) {
      return found->second;
    }
    std::vector<std::string> names;
    names.reserve(sessions_.size());
    for (const auto& [name, session] : sessions_) {
      names.push_back(name);
    }
    const std::string shown = wanted.substr(0, kMaxEventNameLength);
    return fail(ErrorCode::session_not_found,
                "there is no session " + quote(shown) + nearest_hint(shown, names));
  }

  Result<SessionConfig> configure(const SessionSettings& wanted) const {
    constexpr std::size_t kMostSessions = 1024;
    if (sessions_.size() >= kMostSessions) {
      return fail(ErrorCode::limit_exceeded, "a daemon holds at most 1024 sessions");
    }
    RINGTAIL_LET(config, make_session(wanted, environment_.home, std::time(nullptr)));
    SessionSettings& settings = config.settings;
    const std::string stem = settings.name;
    for (int copy = 2; sessions_.contains(settings.name); ++copy) {
      if (!wanted.name.empty()) {
        return fail(ErrorCode::session_exists, "session " + quote(stem) + " already exists");
      }
      settings.name = stem + "-" + std::to_string(copy);
    }
    for (const auto& [name, session] : sessions_) {
      if (!session.output.empty() && session.output == settings.output) {
        return fail(ErrorCode::already_exists,
                    "session " + quote(name) + " already writes to " + quote(settings.output));
      }
    }
    return std::move(config);
  }

  ServiceOptions options_;
  Environment environment_;
  Endpoints endpoints_;
  std::vector<drain::StoredSession> stored_;
  std::optional<Poller::Watch> apps_watch_;
  std::optional<Poller::Watch> control_watch_;
  std::map<std::string, SessionEntry> sessions_;
  std::map<std::uint64_t, AppEntry> apps_;
  std::map<std::uint64_t, ConnectionActor> connections_;
  std::uint64_t last_id_ = 0;
  std::size_t awaited_programs_ = 0;
  std::uint64_t idle_spells_ = 0;
  bool accept_failing_ = false;
  bool stopping_ = false;
};

}  // namespace

Result<ServiceActor> start_service(caf::actor_system& system, const ServiceOptions& options,
                                   Endpoints endpoints) {
  RINGTAIL_LET(poller, Poller::start());
  std::vector<std::string> problems;
  std::vector<drain::StoredSession> stored = load_stored_sessions(options.home, problems);
  for (const std::string& problem : problems) {
    options.log->warn("{}", problem);
  }
  return spawn<Service>(system, options, Environment{options.home, options.log, poller},
                        std::move(endpoints), std::move(stored));
}

}  // namespace ringtail::actors
