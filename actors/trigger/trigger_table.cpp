#include "actors/trigger/trigger_table.hpp"

#include <algorithm>

#include "actors/trigger/notification_queues.hpp"
#include "actors/trigger/rotation_cycles.hpp"
#include "protocol/os/system.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/session/trigger_checks.hpp"

namespace ringtail::actors {
namespace {

Result<std::uint32_t> trigger_owner(const Peer& peer, std::optional<std::uint32_t> wanted) {
  if (peer.uid != 0 && wanted.value_or(peer.uid) != peer.uid) {
    return fail(ErrorCode::permission_denied, "only root may name another user's trigger");
  }
  return wanted.value_or(peer.uid);
}

bool names(const SessionTable& sessions, std::uint32_t user, const std::string& name,
           std::uint64_t session) {
  if (name.empty()) {
    return false;
  }
  const Result<SessionEntry> found = sessions.find_exactly(user, name);
  return found && found->id == session;
}

}  // namespace

bool TriggerEntry::watches(std::uint64_t session, const SessionTable& sessions) const {
  return names(sessions, record.owner.uid, config().condition.session, session);
}

bool TriggerEntry::acts_on(std::uint64_t session, const SessionTable& sessions) const {
  return std::ranges::any_of(config().actions, [&](const TriggerAction& action) {
    return names(sessions, record.owner.uid, action.session, session);
  });
}

Result<TriggerRecord> TriggerTable::admit(const Peer& peer, TriggerConfig untrusted,
                                          const SessionTable& sessions) const {
  constexpr std::uint32_t kNoGroup = 65534;
  RINGTAIL_TRY(validate(untrusted));
  TriggerConfig config = std::move(untrusted);
  RINGTAIL_LET(owner, trigger_owner(peer, config.owner));
  config.owner = owner;
  const auto held = std::ranges::count_if(
      triggers_, [user = owner](const auto& entry) { return entry.first.first == user; });
  RINGTAIL_TRY(check_count(held + 1, kMaxTriggersOfUser, "a user", "triggers"));
  if (triggers_.contains({owner, config.name})) {
    return fail(ErrorCode::already_exists, "trigger " + quote(config.name) + " already exists");
  }
  std::vector<const TriggerConfig*> others;
  others.reserve(triggers_.size());
  for (const TriggerEntry& other : all()) {
    others.push_back(&other.config());
  }
  RINGTAIL_TRY(check_rotations_end(config, others));
  for (int number = 0; config.name.empty() || triggers_.contains({owner, config.name}); ++number) {
    config.name = "trigger" + std::to_string(number);
  }
  // Its actions write with the rights of their sessions' owners, so it needs no groups itself.
  TriggerRecord record{random_id(),
                       owner == peer.uid ? peer.credentials() : Credentials{owner, kNoGroup}};
  if (const TriggerCondition& condition = config.condition;
      condition.kind == ConditionKind::event_rule_matches && !condition.session.empty()) {
    RINGTAIL_LET(leader, sessions.find_exactly(owner, condition.session));
    record.session = leader.id;
  }
  record.status.config = std::move(config);
  return record;
}

bool TriggerTable::remove(const TriggerRecord& record) {
  return find(record) != nullptr && triggers_.erase(key_of(record)) > 0;
}

TriggerEntry* TriggerTable::find(const TriggerRecord& record) {
  const auto found = triggers_.find(key_of(record));
  return found != triggers_.end() && found->second.record.id == record.id ? &found->second
                                                                          : nullptr;
}

Result<TriggerEntry> TriggerTable::find(const Peer& peer,
                                        const request::RemoveTrigger& wanted) const {
  RINGTAIL_LET(owner, trigger_owner(peer, wanted.owner));
  const auto found = triggers_.find({owner, wanted.name});
  if (found != triggers_.end() && !found->second.is_closing) {
    return found->second;
  }
  std::vector<std::string> others;
  for (const auto& [key, entry] : triggers_) {
    if (key.first == owner && key.second != wanted.name) {
      others.push_back(key.second);
    }
  }
  return no_such_trigger(wanted.name, others);
}

std::vector<TriggerRecord> TriggerTable::records() const {
  std::vector<TriggerRecord> kept;
  for (const TriggerEntry& entry : all()) {
    if (entry.is_accepted) {
      kept.push_back(entry.record);
    }
  }
  return kept;
}

}  // namespace ringtail::actors
