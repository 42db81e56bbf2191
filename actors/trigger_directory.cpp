#include "actors/trigger_directory.hpp"

#include <algorithm>

#include "actors/model/rotation_cycles.hpp"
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

template <class... Rs>
bool is_one_of(const Request& request) {
  return (std::holds_alternative<Rs>(request) || ...);
}

}  // namespace

void TriggerDirectory::attach(Environment& environment) {
  const Weak service(host_.actor.handle_to_self());
  environment.on_recording = [this, service](std::uint64_t session) {
    service.resume([this, session] { watch_levels(session); });
  };
  environment.on_rotation = [this, service](std::uint64_t session, const Rotated* completed) {
    service.resume([this, session, chunk = completed ? std::optional(*completed) : std::nullopt] {
      for (const auto& runner : runners()) {
        runner->see_rotation(session, chunk ? &*chunk : nullptr);
      }
    });
  };
}

void TriggerDirectory::restore(std::vector<StoredTrigger> stored) {
  for (StoredTrigger& trigger : stored) {
    const std::string name = quote(trigger.record.status.config.name);
    insert(std::move(trigger.record), Origin::stored)
        ->open(std::move(trigger.watcher), [this, name](const Result<Done>& opened) {
          if (!opened) {
            host_.environment.log->warn("trigger {} cannot fire: {}", name, opened.error().message);
          }
        });
  }
  drop_orphans();
}

Result<TriggerRecord> TriggerDirectory::admit(const Peer& peer, TriggerConfig config) const {
  constexpr std::uint32_t kNoGroup = 65534;
  RINGTAIL_TRY(validate(config));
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
  for (const auto& [key, entry] : triggers_) {
    others.push_back(&entry.runner->config());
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
    RINGTAIL_LET(leader, host_.sessions.find_exactly(owner, condition.session));
    record.session = leader.id;
  }
  record.status.config = std::move(config);
  return record;
}

std::shared_ptr<TriggerRunner> TriggerDirectory::insert(TriggerRecord record, Origin origin) {
  const Key key{record.owner.uid, record.status.config.name};
  const std::uint64_t queue = random_id();
  desk_.queues().open(queue, key.first, key.second);
  const auto runner = std::make_shared<TriggerRunner>(
      host_,
      TriggerRunner::Hooks{std::bind_front(&TriggerDirectory::pass, this),
                           std::bind_front(&NotificationDesk::send, &desk_, queue),
                           [this] { keeper_.store_soon(); }},
      std::move(record));
  triggers_[key] = {runner, queue, origin == Origin::stored};
  return runner;
}

TriggerDirectory::Entries::iterator TriggerDirectory::find(const TriggerRunner& runner) {
  return std::ranges::find(triggers_, &runner,
                           [](const auto& entry) { return entry.second.runner.get(); });
}

void TriggerDirectory::erase(const TriggerRunner& runner) {
  if (const auto found = find(runner); found != triggers_.end()) {
    desk_.queues().close(found->second.queue);
    triggers_.erase(found);
    on_removed_();
  }
}

void TriggerDirectory::serve(const Peer& peer, const request::AddTrigger& add,
                             const Answer<Reply>& answer) {
  Result<TriggerRecord> record = admit(peer, add.config);
  if (!record) {
    return answer(fail(record.error()));
  }
  const auto runner = insert(std::move(*record), Origin::requested);
  runner->open(std::nullopt, [this, runner, answer](const Result<Done>& opened) {
    if (!opened) {
      erase(*runner);
      return answer(fail(opened.error()));
    }
    if (const auto entry = find(*runner); entry != triggers_.end()) {
      entry->second.is_accepted = true;
    }
    keeper_.store([runner, answer, opened](const Result<>& stored) {
      TriggerStatus status = runner->status();
      std::ranges::copy(opened->warnings, std::back_inserter(status.warnings));
      if (!stored) {
        status.warnings.push_back("it would not outlive the daemon: " + stored.error().message);
      }
      answer(std::move(status));
    });
  });
}

void TriggerDirectory::serve(const Peer& peer, const request::ListTriggers& /*list*/,
                             const Answer<Reply>& answer) {
  Gather<TriggerStatus> reports;
  for (const auto& [key, entry] : std::map(triggers_)) {
    if ((peer.uid == 0 || key.first == peer.uid) && !entry.runner->is_closing()) {
      entry.runner->report(reports.next());
    }
  }
  reports.then([answer](const Gather<TriggerStatus>::All& all) {
    TriggerList list;
    for (const Result<TriggerStatus>& status : all) {
      list.triggers.push_back(*status);
    }
    answer(std::move(list));
  });
}

void TriggerDirectory::serve(const Peer& peer, const request::RemoveTrigger& remove,
                             const Answer<Reply>& answer) {
  const Result<std::uint32_t> owner = trigger_owner(peer, remove.owner);
  if (!owner) {
    return answer(fail(owner.error()));
  }
  const auto found = triggers_.find({*owner, remove.name});
  if (found == triggers_.end() || found->second.runner->is_closing()) {
    std::vector<std::string> names;
    for (const auto& [key, entry] : triggers_) {
      if (key.first == *owner && key.second != remove.name) {
        names.push_back(key.second);
      }
    }
    return answer(no_such_trigger(remove.name, names));
  }
  const auto runner = found->second.runner;
  runner->close([this, runner, answer](const Result<TriggerStatus>& last) {
    erase(*runner);
    keeper_.store([answer, last](const Result<>&) { answer(*last); });
  });
}

void TriggerDirectory::serve(const Peer& peer, const request::AwaitNotifications& wanted,
                             const Answer<Reply>& answer) {
  desk_.await(peer.uid, wanted, answer);
}

void TriggerDirectory::pass(const SessionDirectory::Entry& session, const Command& command,
                            const Answer<Reply>& answer) {
  using request::Start, request::Stop;
  Gather<Reply> replies;
  host_.actor.ask(session.actor, command, replies.next());
  if (is_one_of<Start, Stop, request::Track, request::Untrack>(command.request)) {
    for (const auto& runner : runners()) {
      if (runner->leader() == session.id) {
        runner->watcher()->ask(command.request, replies.next());
      }
    }
  }
  // A session that has stopped is no longer looked at, so this is its last level.
  const bool changes_level = is_one_of<Stop, request::Clear>(command.request);
  replies.then([this, answer, changes_level, id = session.id](Gather<Reply>::All all) {
    if (changes_level) {
      watch_levels(id);
    }
    answer(std::move(all.front()));
  });
}

void TriggerDirectory::settle(const SessionDirectory::Entry& session,
                              const std::function<void()>& next) {
  Gather<Nothing> settled;
  for (const auto& runner : runners()) {
    if (runner->watches(session.id) || runner->acts_on(session.id)) {
      runner->settle(settled.next());
    }
  }
  settled.then([next](const Gather<Nothing>::All&) { next(); });
}

void TriggerDirectory::drop_orphans() {
  const std::vector<SessionDirectory::Entry> sessions = host_.sessions.all();
  for (const auto& runner : runners()) {
    if (runner->leader() != 0 && !runner->is_closing() &&
        std::ranges::count(sessions, runner->leader(), &SessionDirectory::Entry::id) == 0) {
      runner->close([](const Result<TriggerStatus>&) {});
      erase(*runner);
      keeper_.store([](const Result<>&) {});
    }
  }
}

void TriggerDirectory::shut_down(const std::function<void()>& next) {
  Gather<TriggerStatus> closed;
  for (const auto& runner : runners()) {
    if (runner->is_closing() || runner->leader() != 0) {
      erase(*runner);
    }
    runner->close(closed.next());
  }
  closed.then([this, next](const Gather<TriggerStatus>::All&) {
    keeper_.close(next);
    desk_.close({ErrorCode::no_daemon, "the daemon is stopping"});
  });
}

std::vector<SessionActor> TriggerDirectory::watchers() const {
  std::vector<SessionActor> actors;
  for (const auto& [key, entry] : triggers_) {
    if (const TriggerWatcher* own = entry.runner->watcher(); own != nullptr && own->actor()) {
      actors.push_back(own->actor());
    }
  }
  return actors;
}

std::vector<std::shared_ptr<TriggerRunner>> TriggerDirectory::runners() const {
  std::vector<std::shared_ptr<TriggerRunner>> all;
  all.reserve(triggers_.size());
  for (const auto& [key, entry] : triggers_) {
    all.push_back(entry.runner);
  }
  return all;
}

void TriggerDirectory::watch_levels(std::uint64_t session) {
  for (const auto& runner : runners()) {
    if (runner->watches(session)) {
      runner->watch_level();
    }
  }
}

std::vector<TriggerRecord> TriggerDirectory::records() const {
  std::vector<TriggerRecord> kept;
  for (const auto& [key, entry] : triggers_) {
    if (entry.is_accepted) {
      kept.push_back(entry.runner->record());
    }
  }
  return kept;
}

}  // namespace ringtail::actors
