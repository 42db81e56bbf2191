#pragma once

// The session model: what each request does to a SessionConfig. Requests are untrusted. One that
// fails may leave the config half changed, so apply it to a copy.

#include <ctime>
#include <string>
#include <vector>

#include "protocol/os/home.hpp"
#include "protocol/session/edit_requests.hpp"

namespace ringtail {

/// Checks `settings`, and fills in the name, output, trackers and first snapshot output. Looks at
/// no file.
Result<SessionConfig> make_session(SessionSettings settings, const Home& home, std::time_t now);

/// The settings of a session whose output has given way to the consumer at `socket`.
Result<SessionSettings> with_consumer(SessionSettings settings, const std::string& socket);

Result<Done> apply(SessionConfig& config, const request::Start& start);

Result<Done> apply(SessionConfig& config, const request::EnableChannels& enable);
Result<Done> apply(SessionConfig& config, const request::DisableChannels& disable);

/// Rules are stored as given. The order of exclusions and repeated stars make no new rule.
Result<Done> apply(SessionConfig& config, const request::EnableRules& enable);
Result<Done> apply(SessionConfig& config, const request::DisableRules& disable);

/// A channel may hold one context under several patterns; an event that matches more than one of
/// them is to get it once.
Result<Done> apply(SessionConfig& config, const request::AddContexts& add);

Result<Done> apply(SessionConfig& config, const request::Track& track);
Result<Done> apply(SessionConfig& config, const request::Untrack& untrack);

Result<SnapshotOutput> apply(SessionConfig& config, const request::AddSnapshotOutput& add);
Result<Done> apply(SessionConfig& config, const request::RemoveSnapshotOutput& remove);

Result<> check_can_rotate(const SessionConfig& config);
Result<Done> apply(SessionConfig& config, const request::EnableRotation& enable);
Result<Done> apply(SessionConfig& config, const request::DisableRotation& disable);

/// Where a snapshot for the output of a RecordSnapshot goes: at least one output. One that is not
/// the session's own has id 0.
Result<std::vector<SnapshotOutput>> snapshot_targets(const SessionConfig& config,
                                                     const SnapshotOutput& untrusted);

/// YYYYmmdd-HHMMSS in local time.
std::string date_time_stamp(std::time_t time);

}  // namespace ringtail
