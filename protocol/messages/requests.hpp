#pragma once

// What a client asks. Each request is answered by its `Reply` or by an Error, and one that fails
// changes nothing. When a request returns, running programs have applied it, except any that the
// reply's warnings name.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "protocol/session/config.hpp"
#include "protocol/messages/replies.hpp"

namespace ringtail::request {

struct Ping {
  using Reply = DaemonInfo;
  RINGTAIL_WIRE()
};

struct ListSessions {
  using Reply = SessionList;
  RINGTAIL_WIRE()
};

struct ListPrograms {
  using Reply = ProgramList;
  Domain domain = Domain::user;
  /// The kernel is listed as one program, with either its tracepoints or its system calls.
  EventKind kind = EventKind::tracepoint;
  RINGTAIL_WIRE(domain, kind)
};

/// Fails if the output cannot be written, or is a directory that already holds anything.
struct CreateSession {
  using Reply = SessionStatus;
  SessionSettings settings;
  /// Where the client's user keeps traces, for a default output; empty for the daemon's own place.
  std::string trace_directory;
  /// The client's, which the session's files follow; none for the daemon's own.
  std::optional<std::uint32_t> umask;
  RINGTAIL_WIRE(settings, trace_directory, umask)
};

/// Stops the session if need be, finishes its trace, and returns the final counts.
struct DestroySession {
  using Reply = SessionStatus;
  std::string session;
  RINGTAIL_WIRE(session)
};

struct Start {
  using Reply = Done;
  std::string session;
  RINGTAIL_WIRE(session)
};

/// Returns once everything recorded is in the output.
struct Stop {
  using Reply = SessionStatus;
  std::string session;
  RINGTAIL_WIRE(session)
};

struct GetStatus {
  using Reply = SessionStatus;
  std::string session;
  RINGTAIL_WIRE(session)
};

/// Writes out what the rings hold now, without stopping. Does nothing in a snapshot session.
struct Flush {
  using Reply = Done;
  std::string session;
  RINGTAIL_WIRE(session)
};

/// Deletes what was recorded and buffered, and sets the counts to zero.
struct Clear {
  using Reply = Done;
  std::string session;
  RINGTAIL_WIRE(session)
};

/// Writes the metadata again, with the wall clock's present offset.
struct RegenerateMetadata {
  using Reply = Done;
  std::string session;
  RINGTAIL_WIRE(session)
};

/// Has running programs describe their state again, as they do when the session starts.
struct RegenerateStateDump {
  using Reply = Done;
  std::string session;
  RINGTAIL_WIRE(session)
};

/// Makes the channels that do not exist and enables those that do. `settings` for an existing
/// channel is an error.
struct EnableChannels {
  using Reply = Done;
  std::string session;
  Domain domain = Domain::user;
  std::vector<std::string> channels;
  std::optional<ChannelSettings> settings;
  RINGTAIL_WIRE(session, domain, channels, settings)
};

struct DisableChannels {
  using Reply = Done;
  std::string session;
  Domain domain = Domain::user;
  std::vector<std::string> channels;
  RINGTAIL_WIRE(session, domain, channels)
};

/// An empty `channel` means the default one, which is made if the session has no channel yet; a
/// named one is made with default settings if it does not exist.
struct EnableRules {
  using Reply = Done;
  std::string session;
  Domain domain = Domain::user;
  std::string channel;
  std::vector<Rule> rules;
  RINGTAIL_WIRE(session, domain, channel, rules)
};

/// Disables every rule with one of these patterns, or all rules if there is none.
struct DisableRules {
  using Reply = Done;
  std::string session;
  Domain domain = Domain::user;
  std::string channel;
  std::vector<std::string> patterns;
  /// If given, rules of other kinds stay as they are.
  std::optional<EventKind> kind;
  RINGTAIL_WIRE(session, domain, channel, patterns, kind)
};

/// An empty `channel` means every channel; the default one is made if there is none.
struct AddContexts {
  using Reply = Done;
  std::string session;
  Domain domain = Domain::user;
  std::string channel;
  /// Names as `parse_context` takes them.
  std::vector<std::string> contexts;
  std::string event_pattern = "*";
  RINGTAIL_WIRE(session, domain, channel, contexts, event_pattern)
};

/// Adds each change's values to its tracker; one with `all` set admits everything again.
struct Track {
  using Reply = Done;
  std::string session;
  Domain domain = Domain::user;
  std::vector<Tracker> changes;
  RINGTAIL_WIRE(session, domain, changes)
};

/// Removes each change's values from its tracker; one with `all` set empties it.
struct Untrack {
  using Reply = Done;
  std::string session;
  Domain domain = Domain::user;
  std::vector<Tracker> changes;
  RINGTAIL_WIRE(session, domain, changes)
};

/// An empty name asks for "snapshot-ID".
struct AddSnapshotOutput {
  using Reply = SnapshotOutput;
  std::string session;
  SnapshotOutput output;
  RINGTAIL_WIRE(session, output)
};

struct RemoveSnapshotOutput {
  using Reply = Done;
  std::string session;
  std::string name_or_id;
  RINGTAIL_WIRE(session, name_or_id)
};

/// Writes to `output.path` if that is given, else to the output called `output.name` if there is
/// one, else to all of the session's outputs. A name or size in `output` overrides theirs.
struct RecordSnapshot {
  using Reply = SnapshotTaken;
  std::string session;
  SnapshotOutput output;
  RINGTAIL_WIRE(session, output)
};

/// Archives what has been recorded since the last rotation as a whole trace.
struct Rotate {
  using Reply = Rotated;
  std::string session;
  RINGTAIL_WIRE(session)
};

/// Sets the members of `schedule` that are not 0. A period or size that is already set is an error.
struct EnableRotation {
  using Reply = Done;
  std::string session;
  RotationSchedule schedule;
  RINGTAIL_WIRE(session, schedule)
};

struct DisableRotation {
  using Reply = Done;
  std::string session;
  bool period = false;
  bool size = false;
  bool retention = false;
  RINGTAIL_WIRE(session, period, size, retention)
};

/// Reads the rings without consuming them. The first request has `follower` 0, and starts at the
/// present.
struct Follow {
  using Reply = Followed;
  std::string session;
  std::uint64_t follower = 0;
  RINGTAIL_WIRE(session, follower)
};

/// Sends the session's packets to the program that listens at `socket`, an absolute path, in place
/// of its output. Only before the session first starts.
struct RegisterConsumer {
  using Reply = Done;
  std::string session;
  std::string socket;
  RINGTAIL_WIRE(session, socket)
};

/// Creates a session as `config` describes it, started if that is active, or creates nothing.
struct LoadSession {
  using Reply = SessionStatus;
  SessionConfig config;
  /// Destroys a session of the same name, once `config` has proved valid.
  bool replace = false;
  /// As in CreateSession.
  std::string trace_directory;
  std::optional<std::uint32_t> umask;
  RINGTAIL_WIRE(config, replace, trace_directory, umask)
};

}  // namespace ringtail::request

namespace ringtail {

/// A request on the wire. Only append.
using Request =
    std::variant<request::Ping, request::ListSessions, request::ListPrograms,
                 request::CreateSession, request::DestroySession, request::Start, request::Stop,
                 request::GetStatus, request::Flush, request::Clear, request::RegenerateMetadata,
                 request::EnableChannels, request::DisableChannels, request::EnableRules,
                 request::DisableRules, request::AddContexts, request::Track, request::Untrack,
                 request::AddSnapshotOutput, request::RemoveSnapshotOutput, request::RecordSnapshot,
                 request::RegenerateStateDump, request::Rotate, request::EnableRotation,
                 request::DisableRotation, request::Follow, request::RegisterConsumer,
                 request::LoadSession, request::AddTrigger, request::ListTriggers,
                 request::RemoveTrigger, request::AwaitNotifications>;

/// The reply to an `R`, out of what came over the wire.
template <class R>
Result<typename R::Reply> reply_to(Reply reply) {
  if (auto* expected = std::get_if<typename R::Reply>(&reply)) {
    return std::move(*expected);
  }
  if (auto* error = std::get_if<Error>(&reply)) {
    return fail(std::move(*error));
  }
  return fail(ErrorCode::malformed, "the daemon gave a reply of the wrong kind");
}

}  // namespace ringtail
