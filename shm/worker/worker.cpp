#include "shm/worker/worker.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <system_error>
#include <vector>

#include "protocol/os/system.hpp"

namespace ringtail::worker {
namespace {

/// A file size limit is then a failed write like any other, even inside a host process.
void take_only_own_faults() {
  sigset_t faults;
  ::sigemptyset(&faults);
  for (const int fault : {SIGBUS, SIGSEGV, SIGFPE, SIGILL, SIGSYS, SIGTRAP}) {
    ::sigaddset(&faults, fault);
  }
  ::pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

}  // namespace

struct Thread::Shared {
  void run() {
    while (true) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [this] { return routine || is_ending || !jobs.empty(); });
      std::vector<std::unique_ptr<Job>> batch = std::exchange(jobs, {});
      const bool is_last = is_ending;
      // So that the routine ends on this thread, with its rights.
      const std::shared_ptr<Routine> current = is_last ? std::move(routine) : routine;
      lock.unlock();
      for (std::unique_ptr<Job>& job : batch) {
        std::exchange(job, nullptr)->run();
      }
      if (is_last) {
        return;
      }
      if (current) {
        current->work_and_sleep(!batch.empty());
      }
    }
  }

  /// With the mutex held.
  void wake() { routine ? routine->wake() : changed.notify_one(); }

  std::shared_ptr<Routine> routine;
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<std::unique_ptr<Job>> jobs;
  bool is_ending = false;
};

Result<std::shared_ptr<Thread>> Thread::start(const char* name, std::shared_ptr<Routine> routine) {
  auto started = std::make_shared<Thread>();
  started->shared_ = std::make_shared<Shared>();
  started->shared_->routine = std::move(routine);
  try {
    const SignalsBlocked inherited_by_thread;
    started->thread_ = std::thread([name, shared = started->shared_] {
      ::pthread_setname_np(::pthread_self(), name);
      take_only_own_faults();
      shared->run();
    });
  } catch (const std::system_error& error) {
    return fail_errno("cannot start a thread", error.code().value());
  }
  return started;
}

Thread::~Thread() {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->is_ending = true;
    shared_->wake();
  }
  // A job may hold the last reference to whoever owns the thread.
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else if (thread_.joinable()) {
    thread_.join();
  }
}

void Thread::push(std::unique_ptr<Job> job) {
  const std::scoped_lock lock(shared_->mutex);
  shared_->jobs.push_back(std::move(job));
  shared_->wake();
}

}  // namespace ringtail::worker
