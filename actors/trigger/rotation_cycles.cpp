#include "actors/trigger/rotation_cycles.hpp"

#include <map>
#include <set>
#include <string>

namespace ringtail::actors {
namespace {

/// From a session to those that rotate whenever it does, all as UID/NAME.
using RotationChains = std::multimap<std::string, std::string>;

std::string full_session_name(const TriggerConfig& trigger, const std::string& name) {
  return name.find('/') != std::string::npos
             ? name
             : std::to_string(trigger.owner.value_or(0)) + "/" + name;
}

/// Also with every:N, since several such actions add up to one at each rotation.
bool rotates_for_ever(const TriggerConfig& trigger, const TriggerAction& action) {
  return (trigger.condition.kind == ConditionKind::rotation_ongoing ||
          trigger.condition.kind == ConditionKind::rotation_completed) &&
         action.kind == ActionKind::rotate && action.rate.kind == RatePolicy::Kind::every &&
         action.limit == 0;
}

bool chain_leads(const RotationChains& chains, const std::string& from, const std::string& to) {
  std::set<std::string> reached{from};
  for (std::vector<std::string> open{from}; !open.empty();) {
    auto [link, end] = chains.equal_range(open.back());
    open.pop_back();
    for (; link != end; ++link) {
      if (reached.insert(link->second).second) {
        open.push_back(link->second);
      }
    }
  }
  return reached.contains(to);
}

}  // namespace

Result<> check_rotations_end(const TriggerConfig& added,
                             const std::vector<const TriggerConfig*>& others) {
  RotationChains chains;
  for (const TriggerConfig* other : others) {
    for (const TriggerAction& action : other->actions) {
      if (rotates_for_ever(*other, action)) {
        chains.emplace(full_session_name(*other, other->condition.session),
                       full_session_name(*other, action.session));
      }
    }
  }
  const std::string& watched = added.condition.session;
  for (const TriggerAction& action : added.actions) {
    if (rotates_for_ever(added, action) &&
        chain_leads(chains, full_session_name(added, action.session),
                    full_session_name(added, watched))) {
      return fail(ErrorCode::invalid_argument,
                  "rotating " + quote(action.session) + " leads to the next rotation of " +
                      quote(watched) + ", so it would never stop; give the action a --limit");
    }
  }
  return {};
}

}  // namespace ringtail::actors
