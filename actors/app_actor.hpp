#pragma once

#include <map>

#include "actors/environment.hpp"
#include "actors/listener.hpp"
#include "actors/stream_actor.hpp"

namespace ringtail::actors {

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

/// One program's registration. It speaks the protocol of protocol/app, and ends with the
/// connection.
using AppActor = Actor<SetPlan>;

// What an app actor tells the service, which passes it on to every session.

/// The program is new or has other event types. Sessions send their plans before they answer.
struct Announce {
  using Reply = Nothing;
  ProgramPtr program;
  AppActor app;
  std::map<app::BufferId, SharedFd> returned;
};

/// The program has not recorded all that it should have.
struct Complain {
  using Reply = Nothing;
  /// For one that was turned away before it could say what it is.
  static constexpr std::uint64_t kUnknownProgram = 0;
  std::uint64_t program = kUnknownProgram;
  std::string problem;
};

struct Withdraw {
  using Reply = Nothing;
  std::uint64_t program = 0;
};

}  // namespace ringtail::actors
