#pragma once

#include <chrono>
#include <optional>

#include "actors/app_actor.hpp"
#include "protocol/messages/requests.hpp"
#include "shm/store/session_store.hpp"

namespace ringtail::actors {

/// A request, and who made it.
struct Command {
  using Reply = ringtail::Reply;
  Peer peer;
  Request request;
  /// A trigger rotates no empty chunk, and its request for the status never overtakes another.
  bool by_trigger = false;
};

/// Destroys every session, closes every connection and ends.
struct Shutdown {
  using Reply = Nothing;
};

/// The root of the daemon's actors. It owns the sessions and the connections of programs and
/// clients, and routes between them.
using ServiceActor = Actor<Command, Announce, Complain, Shutdown>;

struct ServiceOptions {
  Home home;
  std::shared_ptr<spdlog::logger> log;
  /// `on_idle` is called after this long with no session and no client.
  std::optional<std::chrono::milliseconds> idle_time;
  std::function<void()> on_idle;
  UserPolicy users;
  /// Loaded for the daemon's own user before any program or client is served.
  std::vector<SessionConfig> initial_sessions;
  /// Called on the service actor: when it begins to take clients, and when a session or a program
  /// has come or gone.
  std::function<void()> on_ready = [] {};
  std::function<void()> on_change = [] {};
  /// Whether the process's SIGBUS handler repairs truncated rings. If not, none may be in a file.
  bool survives_bus_errors = true;
  /// Whether `on_idle` brings a Shutdown. No client is then taken in between, only to lose its
  /// session.
  bool ends_when_idle = false;
};

/// Restores the sessions that a killed daemon left in the home, and starts serving.
Result<ServiceActor> start_service(caf::actor_system& system, const ServiceOptions& options,
                                   Endpoints endpoints);

/// The children that the service spawns for each connection.
AppActor spawn_app(caf::actor_system& system, Environment environment, Weak<ServiceActor> service,
                   std::uint64_t id, Accepted connection);

using ConnectionActor = Actor<>;

/// Reads a client's requests, and passes each on with the client's credentials.
ConnectionActor spawn_connection(caf::actor_system& system, Environment environment,
                                 Weak<ServiceActor> service, Accepted connection);

}  // namespace ringtail::actors
