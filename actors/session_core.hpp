#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "actors/channel_actor.hpp"
#include "actors/session_actor.hpp"
#include "actors/session_turns.hpp"
#include "protocol/ctf/seal.hpp"
#include "shm/store/catalog.hpp"

namespace ringtail::actors {

/// What the parts of the session actor, its commands, programs and output, all work on.
struct SessionCore {
  /// Keeps `warning` for every later status, once.
  void warn(const std::string& warning) {
    constexpr std::size_t kMostWarnings = 32;
    if (warnings.size() < kMostWarnings && std::ranges::count(warnings, warning) == 0) {
      environment.log->warn("session {}: {}", quote(record.config.settings.name), warning);
      warnings.push_back(warning);
      if (warnings.size() == kMostWarnings) {
        warnings.emplace_back("there may be more warnings than these");
      }
    }
  }

  /// Has the present chunk say that it lacks events that nobody has counted. The first reason
  /// stays.
  void note_flaw(const std::string& flaw) {
    if (catalog.flaw().empty()) {
      catalog.record(store::fact::Flawed{flaw.substr(0, Seal::kLongestFlaw)});
      after_journal([] {});
    }
  }

  /// Warns of what is also a flaw.
  void warn_of_flaw(const std::string& flaw) {
    warn(flaw);
    note_flaw(flaw);
  }

  /// Has the keeper do `job` with the store, then goes on. Tracing does not depend on it.
  void with_store(std::function<Result<>(store::SessionStore&)> job, std::function<void()> next) {
    ++store_jobs;
    actor.run_on<void>(
        *threads.keeper, [job = std::move(job), files = store] { return job(*files); },
        [this, next = std::move(next)](const Result<>& stored) {
          --store_jobs;
          if (!stored) {
            warn("the session would not survive a crash of the daemon: " + stored.error().message);
          }
          next();
        });
  }

  void save(std::function<void()> next) {
    with_store([saved = record](store::SessionStore& files) { return files.save(saved); },
               std::move(next));
  }

  template <class T>
  void on_drain(std::function<Result<T>(drain::Drain&)> job, Answer<T> answer) {
    actor.run_on<T>(
        *threads.drainer, [job = std::move(job), routine = threads.drain] { return job(*routine); },
        std::move(answer));
  }

  /// For a command's job that may wait long. It runs with the owner's rights on a thread that
  /// nothing else needs, and the session answers requests for its status meanwhile.
  template <class T>
  void on_courier(std::function<Result<T>()> job, Answer<T> answer) {
    if (!courier) {
      courier = drain::Worker::start("courier").value_or(nullptr);
    }
    actor.run_on<T>(courier ? *courier : *threads.drainer, threads.tenant.as_owner(std::move(job)),
                    [this, answer = std::move(answer)](Result<T> result) {
                      turns.take_back([answer, result = std::move(result)] { answer(result); });
                    });
    turns.lend();
  }

  template <Message M>
  Gather<typename M::Reply> ask_channels(const M& message) {
    Gather<typename M::Reply> replies;
    for (const ChannelActor& channel : channels) {
      actor.ask(channel, message, replies.next());
    }
    return replies;
  }

  /// Goes on once all that the catalog knows is in the journal, so that no program is told an id
  /// that a later daemon would not know.
  void after_journal(std::function<void()> next) {
    if (catalog.wants_compacting()) {
      return with_store([journal = catalog.compact()](
                            store::SessionStore& files) { return files.replace_journal(journal); },
                        std::move(next));
    }
    std::string facts = catalog.take_journal();
    if (facts.empty() && store_jobs == 0) {
      return next();
    }
    with_store(
        [facts = std::move(facts)](store::SessionStore& files) { return files.append(facts); },
        std::move(next));
  }

  ActorState<SessionActor>& actor;
  Environment environment;
  SessionThreads threads;
  store::SessionRecord record;
  store::Catalog catalog{record.clock};
  /// Only for jobs on the keeper.
  std::shared_ptr<store::SessionStore> store;
  std::size_t store_jobs = 0;
  /// In the order of the configuration's.
  std::vector<ChannelActor> channels;
  std::vector<std::string> warnings;
  /// The daemon chose the output directory, and removes it if it stays empty.
  bool output_is_ours = false;
  SessionTurns turns;
  /// Started at its first use.
  std::shared_ptr<drain::Worker> courier;
};

}  // namespace ringtail::actors
