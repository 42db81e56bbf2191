#include "shm/drain/worker.hpp"

#include <pthread.h>

#include <csignal>
#include <mutex>
#include <system_error>
#include <vector>

#include "protocol/base/system.hpp"
#include "shm/ring/doorbell.hpp"
#include "shm/ring/shared_memory.hpp"

namespace ringtail::drain {

struct Worker::Shared {
  Shared(UniqueFd file, ring::Mapping memory)
      : fd(share(std::move(file))), mapping(std::move(memory)) {}

  ring::Doorbell& doorbell() const { return *reinterpret_cast<ring::Doorbell*>(mapping.data()); }

  void run(const Routine& routine) {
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
        doorbell().wait(seen, routine ? routine() : std::nullopt);
      }
    }
  }

  SharedFd fd;
  ring::Mapping mapping;
  std::mutex mutex;
  std::vector<Job> jobs;
  bool ending = false;
};

Result<std::shared_ptr<Worker>> Worker::start(const char* name, Routine routine) {
  RINGTAIL_LET(fd, ring::create_sealed_memory("ringtail-doorbell", ring::Doorbell::kFileSize));
  RINGTAIL_LET(mapping, ring::Mapping::of(fd.get(), ring::Doorbell::kFileSize));
  std::shared_ptr<Worker> worker(
      new Worker(std::make_shared<Shared>(std::move(fd), std::move(mapping))));
  try {
    const SignalsBlocked inherited_by_thread;
    worker->thread_ = std::thread([name, shared = worker->shared_, work = std::move(routine)] {
      ::pthread_setname_np(::pthread_self(), name);
      // It takes only the signals of its own faults. A file size limit is then a failed write like
      // any other, even inside a host process.
      sigset_t faults;
      ::sigemptyset(&faults);
      for (const int fault : {SIGBUS, SIGSEGV, SIGFPE, SIGILL, SIGSYS, SIGTRAP}) {
        ::sigaddset(&faults, fault);
      }
      ::pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
      shared->run(work);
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
  shared_->doorbell().ring();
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
  shared->doorbell().ring();
}

SharedFd Worker::doorbell() const { return shared_->fd; }

}  // namespace ringtail::drain
