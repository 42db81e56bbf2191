#include "actors/service_actor.hpp"

#include <unistd.h>

#include <map>

#include "actors/acceptor.hpp"
#include "actors/kernel_listing.hpp"
#include "actors/model/session_files.hpp"
#include "actors/program_directory.hpp"
#include "actors/session_directory.hpp"
#include "actors/trigger_directory.hpp"

namespace ringtail::actors {
namespace {

class Service : public ActorState<ServiceActor> {
 public:
  Service(Self self, ServiceOptions options, Environment environment, Endpoints endpoints,
          std::vector<store::StoredSession> stored, std::vector<StoredTrigger> stored_triggers)
      : ActorState(self),
        options_(std::move(options)),
        environment_(std::move(environment)),
        endpoints_(std::move(endpoints)),
        stored_(std::move(stored)),
        stored_triggers_(std::move(stored_triggers)) {}

  void start() {
    environment_.survives_bus_errors = options_.survives_bus_errors;
    triggers_.attach(environment_);
    Gather<Nothing> loaded;
    for (store::StoredSession& stored : std::exchange(stored_, {})) {
      sessions_.restore(std::move(stored), loaded.next());
    }
    triggers_.restore(std::exchange(stored_triggers_, {}));
    for (SessionConfig& config : std::exchange(options_.initial_sessions, {})) {
      sessions_.load_at_start(std::move(config), loaded.next());
    }
    loaded.then([this](const Gather<Nothing>::All&) { admit_programs(); });
  }

  void handle(Command command, const Answer<Reply>& answer) {
    Result<Peer> user = environment_.users->identify(std::move(command.peer));
    if (!user) {
      return answer(fail(user.error()));
    }
    command.peer = std::move(*user);
    if (stopping_) {
      return answer(fail(ErrorCode::no_daemon, "the daemon is stopping"));
    }
    std::visit([&](const auto& request) { serve(request, command, answer); }, command.request);
  }

  void handle(const Announce& announce, const Answer<Nothing>& answer) {
    const bool is_new = programs_.announce(announce, answer);
    awaited_programs_ -= is_new && awaited_programs_ > 0 ? 1 : 0;
    if (awaited_programs_ == 0) {
      admit_clients();
    }
  }

  void handle(const Complain& complaint, const Answer<Nothing>& answer) {
    programs_.complain(complaint);
    answer(Nothing{});
  }

  void handle(Shutdown /*shutdown*/, const Answer<Nothing>& answer) {
    close_doors();
    triggers_.shut_down([this, answer] { end_everything(answer); });
  }

 private:
  void close_doors() {
    stopping_ = true;
    programs_door_.close();
    clients_door_.close();
    vacate_home(endpoints_);
  }

  void end_everything(const Answer<Nothing>& answer) {
    Gather<Reply> destroyed;
    for (const SessionDirectory::Entry& session : sessions_.all()) {
      sessions_.destroy(session, destroyed.next());
    }
    destroyed.then([this, answer](const Gather<Reply>::All&) {
      programs_.disconnect_all();
      for (const auto& [id, connection] : connections_) {
        stop(connection);
      }
      answer(Nothing{});
      quit();
    });
  }

  void admit_programs() {
    if (stopping_) {
      return;
    }
    programs_door_.open();
    // Clients wait for the programs that were there first, so that a session misses none.
    awaited_programs_ = wake_waiting_programs(environment_.home);
    if (awaited_programs_ == 0) {
      return admit_clients();
    }
    after(std::chrono::milliseconds(400), [this] { admit_clients(); });
  }

  void admit_clients() {
    if (!clients_door_.is_open() && !stopping_) {
      clients_door_.open();
      options_.on_ready();
      watch_idleness();
    }
  }

  void add_connection(Result<Accepted> connection) {
    if (!connection) {
      return;
    }
    const std::uint64_t id = ++last_id_;
    connections_[id] =
        spawn_connection(system(), environment_, Weak(handle_to_self()), std::move(*connection));
    monitor(connections_[id], [this, id] {
      connections_.erase(id);
      watch_idleness();
    });
  }

  /// The users' sessions, and those that watch for triggers.
  std::vector<SessionDirectory::Entry> recorders() const {
    std::vector<SessionDirectory::Entry> all = sessions_.all();
    for (const SessionActor& watcher : triggers_.watchers()) {
      all.push_back({.actor = watcher});
    }
    return all;
  }

  bool is_idle() const { return sessions_.empty() && triggers_.empty() && connections_.empty(); }

  void watch_idleness() {
    if (options_.idle_time && is_idle()) {
      after(*options_.idle_time, [this, since = ++idle_spells_] {
        if (since != idle_spells_ || !is_idle()) {
          return;
        }
        if (options_.ends_when_idle) {
          close_doors();
        }
        options_.on_idle();
      });
    }
  }

  void serve(const request::Ping& /*ping*/, const Command& command, const Answer<Reply>& answer) {
    // The number of actors would tell a member of other users' sessions.
    const std::uint64_t actors = command.peer.uid == ::geteuid() ? running_actors(system()) : 0;
    answer(DaemonInfo{RINGTAIL_VERSION, ::getpid(),
                      static_cast<std::uint32_t>(sessions_.visible_to(command.peer.uid).size()),
                      static_cast<std::uint32_t>(programs_.size()), actors});
  }

  void serve(const request::ListSessions& /*list*/, const Command& command,
             const Answer<Reply>& answer) {
    sessions_.list(command.peer.uid, answer);
  }

  void serve(const request::ListPrograms& wanted, const Command& /*command*/,
             const Answer<Reply>& answer) {
    if (wanted.domain == Domain::kernel) {
      return list_kernel(*this, kernel_lister_, wanted.kind, answer);
    }
    answer(programs_.list(wanted.domain));
  }

  void serve(const request::CreateSession& create, const Command& command,
             const Answer<Reply>& answer) {
    sessions_.create(command.peer, create, answer);
  }

  void serve(const request::LoadSession& load, const Command& command,
             const Answer<Reply>& answer) {
    sessions_.load(command.peer, load, answer);
  }

  template <class R>
    requires(request::properties_of<R>().addressee == request::Properties::Addressee::triggers)
  void serve(const R& request, const Command& command, const Answer<Reply>& answer) {
    triggers_.serve(command.peer, request, answer);
  }

  /// Everything else is a session's business.
  template <class R>
  void serve(const R& request, const Command& command, const Answer<Reply>& answer) {
    const auto session = sessions_.find(command.peer.uid, request.session);
    if (!session) {
      answer(fail(session.error()));
    } else if constexpr (std::is_same_v<R, request::DestroySession>) {
      triggers_.settle(*session, [this, session, answer, peer = command.peer] {
        sessions_.destroy(*session, answer, peer);
      });
    } else {
      triggers_.pass(*session, command, answer);
    }
  }

  ServiceOptions options_;
  Environment environment_;
  Endpoints endpoints_;
  std::vector<store::StoredSession> stored_;
  std::vector<StoredTrigger> stored_triggers_;
  Acceptor programs_door_{*this, environment_, endpoints_.apps, Acceptor::Of::programs,
                          [this](Result<Accepted> peer) { programs_.add(std::move(peer)); }};
  Acceptor clients_door_{*this, environment_, endpoints_.control, Acceptor::Of::clients,
                         [this](Result<Accepted> peer) { add_connection(std::move(peer)); }};
  SessionDirectory sessions_{*this,
                             environment_,
                             {.added =
                                  [this](const SessionDirectory::Entry& session) {
                                    programs_.introduce_to(session);
                                    options_.on_change();
                                  },
                              .removed =
                                  [this] {
                                    triggers_.drop_orphans();
                                    options_.on_change();
                                    watch_idleness();
                                  }}};
  TriggerDirectory triggers_{
      {*this, environment_, sessions_,
       [this](const SessionActor& watcher) { programs_.introduce_to({.actor = watcher}); }},
      [this] { watch_idleness(); }};
  ProgramDirectory programs_{
      *this, environment_, {[this] { return recorders(); }, options_.on_change}};
  std::map<std::uint64_t, ConnectionActor> connections_;
  std::uint64_t last_id_ = 0;
  std::size_t awaited_programs_ = 0;
  std::uint64_t idle_spells_ = 0;
  bool stopping_ = false;
  std::shared_ptr<drain::Worker> kernel_lister_;
};

}  // namespace

Result<ServiceActor> start_service(caf::actor_system& system, const ServiceOptions& options,
                                   Endpoints endpoints) {
  RINGTAIL_LET(poller, Poller::start());
  std::vector<std::string> problems;
  std::vector<store::StoredSession> stored = load_stored_sessions(options.home, problems);
  std::vector<StoredTrigger> triggers = load_stored_triggers(options.home, problems);
  for (const std::string& problem : problems) {
    options.log->warn("{}", problem);
  }
  return spawn<Service>(
      system, options,
      Environment{options.home, options.log, poller, std::make_shared<Users>(options.users)},
      std::move(endpoints), std::move(stored), std::move(triggers));
}

}  // namespace ringtail::actors
