#pragma once

#include "actors/service_actor.hpp"

namespace ringtail::actors {

/// The first message: prepares a new session's files, or takes a stored one's rings back. If it
/// fails, the actor ends.
struct OpenSession {
  using Reply = SessionStatus;
  enum class Kind : std::uint8_t { chosen_output, default_output, restored };
  Kind kind = Kind::chosen_output;
};

struct DescribeSession {
  using Reply = SessionConfig;
};

struct SessionGauges {
  bool active = false;
  std::vector<ChannelGauge> channels;
};

/// Out of turn, so that a command that waits for a stalled disk does not hold it up.
struct MeasureSession {
  using Reply = SessionGauges;
  MeasureRings rings;
};

/// Owns a session's configuration, catalog and channels. It runs one Command at a time, and ends
/// after DestroySession.
using SessionActor =
    Actor<OpenSession, DescribeSession, MeasureSession, Command, Announce, Complain, Withdraw>;

Result<SessionActor> spawn_session(caf::actor_system& system, Environment environment,
                                   store::StoredSession stored);

}  // namespace ringtail::actors
