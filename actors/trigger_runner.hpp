#pragma once

#include <map>
#include <set>

#include "actors/trigger_watcher.hpp"

namespace ringtail::actors {

/// One trigger at work on the service actor: it learns of its condition and carries out its
/// actions, one at a time. Every action is a request in its owner's name.
class TriggerRunner : public std::enable_shared_from_this<TriggerRunner> {
 public:
  struct Hooks {
    std::function<void(const SessionDirectory::Entry&, const Command&, const Answer<Reply>&)> pass;
    std::function<void(std::vector<Notice>)> notify;
    /// Its record has changed.
    std::function<void()> changed;
  };

  TriggerRunner(TriggerHost& host, Hooks hooks, TriggerRecord record)
      : host_(host), hooks_(std::move(hooks)), record_(std::move(record)), model_(record_.status) {}

  void open(std::optional<store::StoredSession> stored, const Answer<Done>& answer);

  /// Answers once it has counted all that happened before the call.
  void report(const Answer<TriggerStatus>& answer);

  /// The same, and once it has acted on all that.
  void settle(const Answer<Nothing>& answer);

  /// Stops watching, and then settles.
  void close(const Answer<TriggerStatus>& answer);

  /// Looks at its session's level, and goes on looking while that session records.
  void watch_level();
  void see_rotation(std::uint64_t session, const Rotated* completed);

  TriggerRecord record() const;
  TriggerStatus status() const;
  const TriggerConfig& config() const { return model_.config(); }
  const TriggerCondition& condition() const { return config().condition; }
  bool is_closing() const { return is_closing_; }

  /// Null unless the condition is an event rule.
  TriggerWatcher* watcher() const { return watcher_.get(); }

  /// The session whose programs it watches, and with which it ends; 0 for none.
  std::uint64_t leader() const { return watcher_ ? record_.session : 0; }
  bool watches(std::uint64_t session) const { return is_named(session, condition().session); }
  bool acts_on(std::uint64_t session) const;

 private:
  bool is_named(std::uint64_t session, const std::string& name) const;
  bool has_level() const;
  void catch_up(const std::function<void()>& next);
  void take_sightings();
  void look(const std::function<void(bool is_recording)>& next);
  void fire(Notification notification);
  void act();
  void carry_out(const TriggerAction& action);
  void when_answered(std::function<void()> next);
  TriggerStatus status_with(const Result<Reply>& of_watcher) const;
  void look_again();
  std::function<void()> if_alive(void (TriggerRunner::*work)());

  TriggerHost& host_;
  Hooks hooks_;
  /// Its status is the one that `model_` started with.
  TriggerRecord record_;
  Trigger model_;
  std::shared_ptr<TriggerWatcher> watcher_;
  std::set<std::string> capture_warnings_;
  /// By the firing that they wait for.
  std::multimap<std::uint64_t, std::function<void()>> awaiting_;
  /// The session had no such channel at the last look.
  bool lacks_channel_ = false;
  bool is_closing_ = false;
  bool is_acting_ = false;
  bool has_timer_ = false;
};

}  // namespace ringtail::actors
