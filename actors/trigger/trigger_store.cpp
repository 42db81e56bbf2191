#include "actors/trigger/trigger_store.hpp"

#include <unistd.h>

#include <algorithm>

#include "protocol/os/file.hpp"
#include "protocol/session/trigger_checks.hpp"
#include "protocol/session/trigger_file.hpp"
#include "protocol/wire/encoding.hpp"

namespace ringtail::actors {
namespace {

Result<std::vector<TriggerRecord>> read_triggers(const std::string& path) {
  RINGTAIL_LET(bytes, read_file(path));
  RINGTAIL_LET(records, wire::decode<std::vector<TriggerRecord>>(bytes));
  for (const TriggerRecord& record : records) {
    RINGTAIL_TRY(validate(record.status.config));
  }
  return std::move(records);
}

}  // namespace

Home home_of_rule_sessions(const Home& home) {
  return {home.run_directory + "/watchers", home.trace_directory};
}

std::vector<StoredTrigger> load_stored_triggers(const Home& home,
                                                std::vector<std::string>& problems) {
  std::vector<StoredTrigger> triggers;
  if (Result<std::vector<TriggerRecord>> records = read_triggers(trigger_file(home))) {
    for (TriggerRecord& record : *records) {
      triggers.push_back({std::move(record)});
    }
  } else if (records.error().code != ErrorCode::not_found) {
    problems.push_back("the triggers in " + quote(trigger_file(home)) +
                       " are not restored: " + records.error().message);
  }
  // A trigger whose session cannot be restored gets a new one.
  std::vector<std::string> of_no_concern;
  const Home rule_sessions = home_of_rule_sessions(home);
  for (store::StoredSession& session : load_stored_sessions(rule_sessions, of_no_concern)) {
    const auto owner = std::ranges::find(triggers, session.record.id,
                                         [](const StoredTrigger& one) { return one.record.id; });
    if (owner != triggers.end()) {
      owner->rule_session = std::move(session);
    } else {
      store::SessionStore(store::directories_of(rule_sessions, session.record)).remove();
    }
  }
  return triggers;
}

Result<> store_triggers(const Home& home, const std::vector<TriggerRecord>& records) {
  if (!records.empty()) {
    return replace_file(trigger_file(home), wire::encode(records), 0600);
  }
  if (::unlink(trigger_file(home).c_str()) != 0 && errno != ENOENT) {
    return fail_errno("cannot remove " + quote(trigger_file(home)));
  }
  return {};
}

}  // namespace ringtail::actors
