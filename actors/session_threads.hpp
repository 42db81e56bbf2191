#pragma once

#include <memory>

#include "actors/model/tenant.hpp"
#include "protocol/os/umask.hpp"
#include "shm/drain/drain.hpp"
#include "shm/drain/worker.hpp"

namespace ringtail::actors {

/// Where a session's blocking work is done. There are two threads so that a slow output never
/// delays a program that is starting.
struct SessionThreads {
  static Result<SessionThreads> start(ClockChoice clock, Tenant tenant) {
    auto routine = std::make_shared<drain::Drain>(clock);
    RINGTAIL_LET(draining, tenant.as_owner([routine] {
      return drain::Worker::start(
          "drain", [routine] { return routine->run_once(); },
          [routine] { return routine->rings_can_wait(); });
    })());
    draining->post([mask = tenant.owner.umask] { set_thread_umask(mask); });
    RINGTAIL_LET(keeping, drain::Worker::start("keeper"));
    return SessionThreads{routine, draining, keeping, std::move(tenant)};
  }

  /// Only for jobs on `drainer`.
  std::shared_ptr<drain::Drain> drain;
  /// Writes the traces. It has the owner's rights and umask for good.
  std::shared_ptr<drain::Worker> drainer;
  /// Makes buffers and keeps the session's state on disk. It has the daemon's rights, so a job
  /// that touches a path that the owner chose goes through `tenant.as_owner`.
  std::shared_ptr<drain::Worker> keeper;
  Tenant tenant;
};

}  // namespace ringtail::actors
