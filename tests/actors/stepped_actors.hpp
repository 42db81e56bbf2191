#pragma once

#include <gtest/gtest.h>

#include <caf/scheduler/test_coordinator.hpp>
#include <deque>
#include <map>
#include <random>

#include "actors/runtime/environment.hpp"
#include "tests/support/temp_directory.hpp"

namespace ringtail::actors {

/// Stands for a worker's thread. Its jobs run when the test says.
struct SteppedThread : worker::JobQueue {
  void push(std::unique_ptr<worker::Job> job) override { jobs.push_back(std::move(job)); }

  std::shared_ptr<worker::Routine> routine;
  std::deque<std::unique_ptr<worker::Job>> jobs;
  /// As by a disk that does not answer.
  bool is_stalled = false;
};

/// Has a value once the request has been answered.
template <class T>
using Pending = std::shared_ptr<std::optional<Result<T>>>;

/// Actors on CAF's deterministic scheduler, and their workers with no threads. The parameter seeds
/// the order in which those that have something to do take their steps.
class SteppedActors : public testing::TestWithParam<unsigned> {
 protected:
  SteppedActors() {
    environment.start_thread = [this](const char* name, std::shared_ptr<worker::Routine> routine) {
      thread(name)->routine = std::move(routine);
      return thread(name);
    };
  }

  ~SteppedActors() override {
    for (const Actor<>& asker : askers_) {
      stop(asker);
    }
    run();
  }

  /// Tests have one session, so a name is enough.
  const std::shared_ptr<SteppedThread>& thread(const std::string& name) {
    return threads_.try_emplace(name, std::make_shared<SteppedThread>()).first->second;
  }

  /// Until nothing is left to do.
  void run() {
    while (step()) {
    }
  }

  void pass_time(std::chrono::milliseconds time) {
    scheduler_.advance_time(time);
    run();
  }

  /// The request is in the actor's mailbox when this returns, and nothing else has run.
  template <class Handle, class M>
  Pending<typename M::Reply> send(const Handle& actor, M message) {
    const auto pending = std::make_shared<std::optional<Outcome<M>>>();
    askers_.push_back(spawn<Asker>(system, Asker::Work([=](ActorContext& context) {
                                     keep(context.ask(actor, message), pending);
                                   })));
    scheduler_.run_once_lifo();
    return pending;
  }

  template <class Handle, class M>
  Outcome<M> ask(const Handle& actor, M message) {
    const auto pending = send(actor, std::move(message));
    run();
    return pending->value_or(fail(ErrorCode::timed_out, "it was not answered"));
  }

  /// Those of the product and of the test, but not the ones that `send` makes.
  std::uint64_t actors_alive() { return running_actors(system) - askers_.size(); }

  struct Config : caf::actor_system_config {
    Config() { set("scheduler.policy", caf::atom("testing")); }
  };

  const test::TempDirectory directory;
  Config config;
  caf::actor_system system{config};
  Environment environment{Home::below(directory.path()),
                          std::make_shared<spdlog::logger>("silent")};

 private:
  struct Asker : ActorState<Actor<>> {
    using Work = std::function<void(ActorContext&)>;
    Asker(Self self, const Work& work) : ActorState(self) { work(*this); }
  };

  template <class T>
  static Task<> keep(Task<T> task, Pending<T> pending) {
    Result<T> result = RINGTAIL_AWAIT(task);
    pending->emplace(std::move(result));
    co_return {};
  }

  bool step() {
    std::vector<SteppedThread*> ready;
    for (const auto& [name, stepped] : threads_) {
      if (!stepped->is_stalled && !stepped->jobs.empty()) {
        ready.push_back(stepped.get());
      }
    }
    std::deque<caf::resumable*>& actors = scheduler_.jobs;
    if (ready.empty() && actors.empty()) {
      return false;
    }
    const std::size_t chosen = random_() % (actors.size() + ready.size());
    if (chosen < actors.size()) {
      std::swap(actors.front(), actors[chosen]);
      scheduler_.run_once();
    } else {
      auto& jobs = ready[chosen - actors.size()]->jobs;
      const std::unique_ptr<worker::Job> job = std::move(jobs.front());
      jobs.pop_front();
      job->run();
    }
    return true;
  }

  caf::scheduler::test_coordinator& scheduler_ =
      dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
  std::mt19937 random_{GetParam()};
  std::map<std::string, std::shared_ptr<SteppedThread>> threads_;
  std::vector<Actor<>> askers_;
};

}  // namespace ringtail::actors
