#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "actors/app/memory_room.hpp"
#include "actors/users/peer.hpp"
#include "protocol/messages/program.hpp"
#include "protocol/messages/replies.hpp"
#include "protocol/os/credentials.hpp"
#include "protocol/session/domains.hpp"
#include "protocol/session/trackers.hpp"

namespace ringtail::actors {

struct EventType {
  /// As the trace describes it: the same for all loggers of a domain.
  std::string encoded;
  EventSchema schema;
  std::optional<LoggerType> logging;

  Domain domain() const { return logging ? logging->domain : Domain::user; }

  /// What the patterns of rules are matched with: the event's name, or the logger's.
  std::string listed_name() const {
    return logging ? logging->logger.value_or("(other loggers)") : schema.name;
  }

  RuleVerdict verdict_of(const Rule& rule) const {
    return logging ? match(rule, *logging) : match(rule, schema);
  }

  /// What the program must still test for a rule that selects the type and whose parsed filter is
  /// `filter`; empty for nothing. Fails as `compile_filter` does.
  Result<std::string> filter_code(const Rule& rule,
                                  const std::optional<FilterExpression>& filter) const;
};
using EventTypePtr = std::shared_ptr<const EventType>;

/// Keeps one copy of each event type, however many programs declare it. Thread-safe.
class TypePool {
 public:
  Result<EventTypePtr> intern(const std::string& untrusted);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::weak_ptr<const EventType>> types_;
  std::size_t sweep_at_ = 1024;
};

/// A registered program. Actors share it, so a change makes a new one.
struct Program {
  /// Names the registration.
  std::uint64_t id = 0;
  Peer peer;
  std::uint64_t instance = 0;
  ProgramIdentity identity;
  /// As in store::Registration; also 0 for the daemon's own.
  std::uint64_t pid_namespace = 0;
  std::string name;
  bool allows_blocking = false;
  std::vector<std::pair<app::TypeIndex, EventTypePtr>> types;
  /// Why some of its call sites cannot be recorded.
  std::vector<std::string> faults;
  MemoryRoom room;

  /// "program 'NAME' (pid N)".
  std::string label() const;
};
using ProgramPtr = std::shared_ptr<const Program>;

/// `ancestors` are those that the daemon has found itself.
Program introduce(std::uint64_t id, const Peer& peer, const app::Hello& untrusted,
                  std::vector<std::int32_t> ancestors);

/// Fails if the program goes over a limit or declares what no libringtail would.
Result<> apply(Program& program, const app::Declare& untrusted, TypePool& pool);

/// The program as `list` shows it, with its events or loggers in `domain` sorted by name.
ProgramEvents describe(const Program& program, Domain domain = Domain::user);

/// A program's own words, cut short and with control characters replaced.
std::string one_line(std::string_view untrusted);

}  // namespace ringtail::actors
