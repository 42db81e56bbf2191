#include "shm/kernel/source_thread.hpp"

#include <pthread.h>
#include <sys/eventfd.h>

#include <mutex>
#include <system_error>

#include "protocol/os/system.hpp"

namespace ringtail::kernel {

struct SourceThread::Shared {
  explicit Shared(Probes::OpenBinary open_binary) : source(std::move(open_binary)) {}

  void run() {
    ::pthread_setname_np(::pthread_self(), "kernel");
    while (!ending) {
      source.work(wakeup.get());
      if (eventfd_t count = 0; ::eventfd_read(wakeup.get(), &count) != 0) {
        continue;
      }
      std::unique_lock lock(mutex);
      std::vector<std::function<void()>> batch = std::exchange(jobs, {});
      lock.unlock();
      for (std::function<void()>& job : batch) {
        std::exchange(job, nullptr)();
      }
    }
  }

  Source source;
  UniqueFd wakeup{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::mutex mutex;
  std::vector<std::function<void()>> jobs;
  /// Only for jobs.
  bool ending = false;
};

Result<std::shared_ptr<SourceThread>> SourceThread::start(Probes::OpenBinary open_binary) {
  auto shared = std::make_shared<Shared>(std::move(open_binary));
  if (!shared->wakeup) {
    return fail_errno("cannot start a thread");
  }
  std::shared_ptr<SourceThread> started(new SourceThread(shared));
  try {
    const SignalsBlocked inherited_by_thread;
    started->thread_ = std::thread([shared] { shared->run(); });
  } catch (const std::system_error& error) {
    return fail_errno("cannot start a thread", error.code().value());
  }
  return started;
}

SourceThread::~SourceThread() {
  post([shared = shared_.get()] {
    shared->ending = true;
    shared->source.close();
  });
  // A job may hold the last reference to whoever owns the thread.
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else if (thread_.joinable()) {
    thread_.join();
  }
}

void SourceThread::post(std::function<void()> job) {
  // The job may end this object's life before the thread has been woken.
  const std::shared_ptr<Shared> shared = shared_;
  {
    const std::scoped_lock lock(shared->mutex);
    shared->jobs.push_back(std::move(job));
  }
  ::eventfd_write(shared->wakeup.get(), 1);
}

Source& SourceThread::source() const { return shared_->source; }

}  // namespace ringtail::kernel
