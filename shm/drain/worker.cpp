#include "shm/drain/worker.hpp"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <system_error>
#include <vector>

#include "protocol/os/system.hpp"
#include "shm/ring/doorbell.hpp"
#include "shm/ring/shared_memory.hpp"

namespace ringtail::drain {

struct Worker::Shared {
  static constexpr std::uint64_t kBusyGapNs = 25'000'000;

  Shared(UniqueFd file, ring::Mapping memory)
      : fd(share(std::move(file))), mapping(std::move(memory)) {}

  ring::Doorbell& doorbell() const { return *reinterpret_cast<ring::Doorbell*>(mapping.data()); }

  void run(const Routine& routine, const Patience& patience) {
    for (bool last_round = false; !last_round;) {
      // Acquire: read before looking for work, so that a ring after the look ends the wait.
      const std::uint32_t seen = doorbell().count.load(std::memory_order_acquire);
      std::unique_lock lock(mutex);
      std::vector<Job> batch = std::exchange(jobs, {});
      last_round = ending;
      lock.unlock();
      for (Job& job : batch) {
        std::exchange(job, nullptr)();
      }
      if (!last_round) {
        const std::optional<std::uint64_t> deadline = routine ? routine() : std::nullopt;
        if (deadline && patience && patience() && writers_are_busy(seen, batch.empty())) {
          poll(seen, *deadline);
        }
        doorbell().wait(seen, deadline, ring::Doorbell::anyone);
      }
    }
  }

  /// Whether they have rung twice lately.
  bool writers_are_busy(std::uint32_t count, bool had_no_jobs) {
    const std::uint64_t now = monotonic_ns();
    if (std::exchange(last_count, count) != count && had_no_jobs) {
      busy_until = now < last_ring + kBusyGapNs ? now + kBusyGapNs : 0;
      last_ring = now;
    }
    return now < busy_until;
  }

  void poll(std::uint32_t seen, std::uint64_t deadline) const {
    const std::uint64_t end = std::min(deadline, busy_until);
    for (std::uint64_t now = monotonic_ns();
         now < end && doorbell().count.load(std::memory_order_relaxed) == seen;
         now = monotonic_ns()) {
      doorbell().wait(seen, std::min(end, now + kPollPeriodNs), ring::Doorbell::daemon);
    }
  }

  SharedFd fd;
  ring::Mapping mapping;
  std::mutex mutex;
  std::vector<Job> jobs;
  bool ending = false;
  std::uint32_t last_count = 0;
  std::uint64_t last_ring = 0;
  std::uint64_t busy_until = 0;
};

Result<std::shared_ptr<Worker>> Worker::start(const char* name, Routine routine,
                                              Patience patience) {
  RINGTAIL_LET(fd, ring::create_sealed_memory("ringtail-doorbell", ring::Doorbell::kFileSize));
  RINGTAIL_LET(mapping, ring::Mapping::of(fd.get(), ring::Doorbell::kFileSize));
  std::shared_ptr<Worker> worker(
      new Worker(std::make_shared<Shared>(std::move(fd), std::move(mapping))));
  try {
    const SignalsBlocked inherited_by_thread;
    worker->thread_ = std::thread(
        [name, shared = worker->shared_, work = std::move(routine), patient = std::move(patience)] {
          ::pthread_setname_np(::pthread_self(), name);
          // It takes only the signals of its own faults. A file size limit is then a failed write
          // like any other, even inside a host process.
          sigset_t faults;
          ::sigemptyset(&faults);
          for (const int fault : {SIGBUS, SIGSEGV, SIGFPE, SIGILL, SIGSYS, SIGTRAP}) {
            ::sigaddset(&faults, fault);
          }
          ::pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
          shared->run(work, patient);
        });
  } catch (const std::system_error& error) {
    return fail_errno("cannot start a thread", error.code().value());
  }
  return worker;
}

Worker::~Worker() {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->ending = true;
  }
  shared_->doorbell().ring(ring::Doorbell::daemon);
  // A job may hold the last reference to whoever owns the worker.
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else if (thread_.joinable()) {
    thread_.join();
  }
}

void Worker::post(Job job) {
  // The job may end this worker's life before we have rung.
  const std::shared_ptr<Shared> shared = shared_;
  {
    const std::scoped_lock lock(shared->mutex);
    shared->jobs.push_back(std::move(job));
  }
  shared->doorbell().ring(ring::Doorbell::daemon);
}

SharedFd Worker::doorbell() const { return shared_->fd; }

}  // namespace ringtail::drain
