#pragma once

#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "actors/trigger/trigger_actor.hpp"

namespace ringtail::actors {

struct TriggerEntry {
  const TriggerConfig& config() const { return record.status.config; }
  /// The session whose programs it watches, and with which it ends; 0 for none.
  std::uint64_t leader() const {
    return config().condition.kind == ConditionKind::event_rule_matches ? record.session : 0;
  }
  bool watches(std::uint64_t session, const SessionTable& sessions) const;
  bool acts_on(std::uint64_t session, const SessionTable& sessions) const;

  TriggerActor actor;
  /// As the trigger last reported it.
  TriggerRecord record;
  std::uint64_t queue = 0;
  /// False while its `add` may yet fail.
  bool is_accepted = false;
  bool is_closing = false;
};

/// A daemon's triggers, by owner and name. A user finds only their own; root lists everybody's, and
/// may add and remove them in another's name.
class TriggerTable {
 public:
  /// Checks a new trigger of `peer`'s, and gives it its name and owner.
  Result<TriggerRecord> admit(const Peer& peer, TriggerConfig untrusted,
                              const SessionTable& sessions) const;
  void add(const TriggerEntry& entry) { triggers_[key_of(entry.record)] = entry; }
  /// False if it is not there.
  bool remove(const TriggerRecord& record);

  /// Null if it has been removed.
  TriggerEntry* find(const TriggerRecord& record);
  Result<TriggerEntry> find(const Peer& peer, const request::RemoveTrigger& wanted) const;

  auto all() const { return std::views::values(triggers_); }
  std::size_t size() const { return triggers_.size(); }
  /// Those that are to outlive the daemon.
  std::vector<TriggerRecord> records() const;

 private:
  using Key = std::pair<std::uint32_t, std::string>;
  static Key key_of(const TriggerRecord& record) {
    return {record.owner.uid, record.status.config.name};
  }

  std::map<Key, TriggerEntry> triggers_;
};

}  // namespace ringtail::actors
