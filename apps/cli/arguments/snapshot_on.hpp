#pragma once

// --snapshot-on, by which `record` and `create` keep the last moments before an event.

#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::cli {

struct SnapshotOn {
  /// Empty if neither it nor --snapshot-on-kernel was given.
  std::vector<std::pair<Domain, Rule>> rules;
  /// If set, the rules name spans.
  std::optional<std::uint64_t> longer_than_ns;
  TriggerAction action;
};

/// What the session records of a cause: also the events that do not take a snapshot.
inline Rule unfiltered(Rule cause) {
  cause.filter.clear();
  return cause;
}

FlagTable snapshot_on_flags();

/// With the flag, `settings` become those of a flight recorder. Any --filter is for the causes.
Result<SnapshotOn> read_snapshot_on(const Flags& flags, SessionSettings& settings);

/// Has the session record the events too, so that each snapshot holds its cause.
Result<> add_snapshot_triggers(Invocation& call, const std::string& session, const SnapshotOn& on);

/// Leaves no session if a trigger cannot be added.
Result<SessionStatus> create_with_snapshot_triggers(Invocation& call,
                                                    const SessionSettings& settings,
                                                    const SnapshotOn& on);

/// Waits for the last snapshots, and returns what became of each trigger.
Result<std::vector<TriggerStatus>> remove_snapshot_triggers(Invocation& call,
                                                            const std::string& session,
                                                            const SnapshotOn& on);

/// The directory of the newest snapshot; empty if there is none.
std::string last_snapshot(const std::vector<TriggerStatus>& triggers);

/// Says what happened, and returns it as JSON.
Json summarize_snapshots(Console& console, const std::vector<TriggerStatus>& triggers);

}  // namespace ringtail::cli
