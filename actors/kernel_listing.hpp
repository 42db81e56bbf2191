#pragma once

#include <memory>

#include "actors/answer.hpp"
#include "shm/drain/worker.hpp"
#include "shm/kernel/inventory.hpp"

namespace ringtail::actors {

/// Reads the formats of the kernel's events for `actor` on `worker`, which it starts if need be.
template <class State>
void list_kernel(State& actor, std::shared_ptr<drain::Worker>& worker, EventKind kind,
                 const Answer<Reply>& answer) {
  if (!worker) {
    auto started = drain::Worker::start("kernel-list");
    if (!started) {
      return answer(fail(started.error()));
    }
    worker = *started;
  }
  actor.template run_on<Reply>(
      *worker,
      [kind] {
        return kernel::list_events(kind).map(
            [](ProgramList list) { return Reply(std::move(list)); });
      },
      answer);
}

}  // namespace ringtail::actors
