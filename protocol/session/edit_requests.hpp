#pragma once

// The requests that only change a session's configuration.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "protocol/session/config.hpp"
#include "protocol/session/request_properties.hpp"

namespace ringtail {

/// The command took effect. Warnings are for people, one line each.
struct Done {
  std::vector<std::string> warnings;
  RINGTAIL_WIRE(warnings)
};

namespace request {

struct Start {
  using Reply = Done;
  static constexpr Properties kProperties{.is_followed_by_triggers = true};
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
  static constexpr Properties kProperties{.is_followed_by_triggers = true};
  std::string session;
  Domain domain = Domain::user;
  std::vector<Tracker> changes;
  RINGTAIL_WIRE(session, domain, changes)
};

/// Removes each change's values from its tracker; one with `all` set empties it.
struct Untrack {
  using Reply = Done;
  static constexpr Properties kProperties{.is_followed_by_triggers = true};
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

}  // namespace request

using Edit =
    std::variant<request::Start, request::EnableChannels, request::DisableChannels,
                 request::EnableRules, request::DisableRules, request::AddContexts, request::Track,
                 request::Untrack, request::AddSnapshotOutput, request::RemoveSnapshotOutput,
                 request::EnableRotation, request::DisableRotation>;

}  // namespace ringtail
