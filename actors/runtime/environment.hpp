#pragma once

#include <spdlog/logger.h>

#include <functional>
#include <memory>

#include "actors/runtime/caf_actor.hpp"
#include "actors/runtime/frame_budget.hpp"
#include "actors/runtime/poller.hpp"
#include "actors/users/users.hpp"
#include "protocol/os/home.hpp"
#include "shm/worker/worker.hpp"

namespace ringtail::actors {

/// What all the actors of one service share. Nothing is global, so a process can host several.
struct Environment {
  using StartThread = std::function<Result<std::shared_ptr<worker::JobQueue>>(
      const char* name, std::shared_ptr<worker::Routine> routine)>;

  Home home;
  std::shared_ptr<spdlog::logger> log;
  std::shared_ptr<Poller> poller;
  std::shared_ptr<Users> users = std::make_shared<Users>();
  std::shared_ptr<FrameBudget> frames = std::make_shared<FrameBudget>();
  StartThread start_thread = worker::Thread::start;
};

/// A Worker whose thread is started by the first command.
template <class Model>
class LazyWorker {
 public:
  LazyWorker(const Environment& environment, const char* name, Model model = {})
      : start_thread_(environment.start_thread),
        name_(name),
        model_(std::make_shared<Model>(std::move(model))) {}

  Result<worker::Worker<Model>> start() {
    if (!worker_) {
      RINGTAIL_LET(thread, start_thread_(name_, nullptr));
      worker_.emplace(thread, model_);
    }
    return *worker_;
  }

  template <class Command>
  Task<typename Command::Reply> run(ActorContext& actor, Command command) {
    RINGTAIL_LET(worker, start());
    return actor.run(worker, std::move(command));
  }

  bool has_started() const { return worker_.has_value(); }

 private:
  Environment::StartThread start_thread_;
  const char* name_;
  std::shared_ptr<Model> model_;
  std::optional<worker::Worker<Model>> worker_;
};

}  // namespace ringtail::actors
