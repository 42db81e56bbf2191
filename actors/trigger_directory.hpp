#pragma once

#include <map>

#include "actors/notification_desk.hpp"
#include "actors/trigger_keeper.hpp"
#include "actors/trigger_runner.hpp"

namespace ringtail::actors {

/// The service actor's triggers, by owner and name. A user finds only their own; root lists
/// everybody's, and may add and remove them in another's name.
class TriggerDirectory {
 public:
  TriggerDirectory(TriggerHost host, std::function<void()> on_removed)
      : host_(std::move(host)), on_removed_(std::move(on_removed)) {}

  /// Has the sessions that get `environment` from now on report to the triggers.
  void attach(Environment& environment);

  /// After the sessions have been restored.
  void restore(std::vector<StoredTrigger> stored);

  void serve(const Peer& peer, const request::AddTrigger& add, const Answer<Reply>& answer);
  void serve(const Peer& peer, const request::ListTriggers& list, const Answer<Reply>& answer);
  void serve(const Peer& peer, const request::RemoveTrigger& remove, const Answer<Reply>& answer);
  void serve(const Peer& peer, const request::AwaitNotifications& wanted,
             const Answer<Reply>& answer);

  /// Gives a session a command, and keeps the triggers that are bound to it in step.
  void pass(const SessionDirectory::Entry& session, const Command& command,
            const Answer<Reply>& answer);

  /// Goes on once triggers have done to the session all that events so far call for.
  void settle(const SessionDirectory::Entry& session, const std::function<void()>& next);

  /// Removes the triggers that were bound to sessions which have ended.
  void drop_orphans();

  /// Settles and stores all triggers, for the next daemon.
  void shut_down(const std::function<void()>& next);

  /// The triggers' own sessions, which must hear of every program.
  std::vector<SessionActor> watchers() const;
  bool empty() const { return triggers_.empty(); }

 private:
  using Key = std::pair<std::uint32_t, std::string>;
  struct Entry {
    std::shared_ptr<TriggerRunner> runner;
    std::uint64_t queue = 0;
    /// False while its `add` may yet fail.
    bool is_accepted = false;
  };
  using Entries = std::map<Key, Entry>;
  enum class Origin : std::uint8_t { requested, stored };

  Result<TriggerRecord> admit(const Peer& peer, TriggerConfig config) const;
  std::shared_ptr<TriggerRunner> insert(TriggerRecord record, Origin origin);
  Entries::iterator find(const TriggerRunner& runner);
  void erase(const TriggerRunner& runner);
  /// A copy, since work on one trigger may remove another.
  std::vector<std::shared_ptr<TriggerRunner>> runners() const;
  void watch_levels(std::uint64_t session);
  std::vector<TriggerRecord> records() const;

  TriggerHost host_;
  std::function<void()> on_removed_;
  Entries triggers_;
  NotificationDesk desk_{host_.actor};
  TriggerKeeper keeper_{host_, [this] { return records(); }};
};

}  // namespace ringtail::actors
