#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actors/app/program.hpp"
#include "actors/runtime/environment.hpp"
#include "actors/runtime/listener.hpp"

namespace ringtail::actors {

/// What a program needs in order to write to a stream.
struct StreamGrant {
  app::Grant grant;
  SharedFd buffer;
  SharedFd doorbell;
};

struct PlannedChannel {
  app::ChannelPlan plan;
  StreamGrant stream;
};

struct Delivery {
  /// False if the program is paused or too slow; it catches up when it can.
  bool applied = true;
};

/// Replaces what the program records for one session.
struct SetPlan {
  using Reply = Delivery;
  enum class Await : std::uint8_t { nothing, program };

  std::uint64_t session = 0;
  /// Nothing leaves the plan as it is.
  std::optional<std::vector<PlannedChannel>> channels;
  Await await = Await::nothing;
};

/// One program's registration. It speaks the protocol of protocol/messages/program.hpp, and ends
/// with the connection.
using AppActor = Actor<SetPlan, SocketReady>;

// What an app actor tells the registry, which passes it on to every session.

/// The program is new or has other event types. Sessions send their plans before they answer.
struct Announce {
  using Reply = void;
  ProgramPtr program;
  Actor<SetPlan> app;
  std::map<app::BufferId, SharedFd> returned;
};

/// The program has not recorded all that it should have.
struct Complain {
  using Reply = void;
  /// For one that was turned away before it could say what it is.
  static constexpr std::uint64_t kUnknownProgram = 0;

  std::uint64_t program = kUnknownProgram;
  std::string problem;
};

struct AppSetup {
  Weak<Actor<Announce, Complain>> registry;
  std::shared_ptr<TypePool> types;
  std::uint64_t id = 0;
  Accepted connection;
};

AppActor spawn_app(caf::actor_system& system, Environment environment, AppSetup setup);

}  // namespace ringtail::actors
