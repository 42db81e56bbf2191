#pragma once

#include "actors/trigger_watcher.hpp"

namespace ringtail::actors {

/// Keeps the triggers' file up to date, on a thread that it starts when first needed.
class TriggerKeeper {
 public:
  TriggerKeeper(TriggerHost& host, std::function<std::vector<TriggerRecord>()> records)
      : host_(host), records_(std::move(records)) {}

  void store(const Answer<void>& answer) {
    if (is_closed_) {
      return answer({});
    }
    if (!worker_) {
      Result<std::shared_ptr<drain::Worker>> started = drain::Worker::start("triggers");
      if (!started) {
        return answer(fail(started.error()));
      }
      worker_ = std::move(*started);
    }
    host_.actor.run_on<void>(
        *worker_,
        [home = host_.environment.home, all = records_()] { return store_triggers(home, all); },
        answer);
  }

  /// For counts, which may change at every event.
  void store_soon() {
    if (!std::exchange(is_due_, true)) {
      host_.actor.after(std::chrono::milliseconds(200), [this] {
        is_due_ = false;
        store([](const Result<>&) {});
      });
    }
  }

  /// Stores for the last time.
  void close(const std::function<void()>& next) {
    worker_ || is_due_ ? store([next](const Result<>&) { next(); }) : next();
    is_closed_ = true;
  }

 private:
  TriggerHost& host_;
  std::function<std::vector<TriggerRecord>()> records_;
  std::shared_ptr<drain::Worker> worker_;
  bool is_due_ = false;
  bool is_closed_ = false;
};

}  // namespace ringtail::actors
