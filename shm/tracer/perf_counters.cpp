#include "shm/tracer/perf_counters.hpp"

#include <sys/ioctl.h>

#include <array>
#include <atomic>

#include "protocol/os/system.hpp"
#include "shm/ring/perf_event.hpp"
#include "shm/tracer/thread_state.hpp"

namespace ringtail::tracer {
namespace {

/// These are the only descriptors of ours that the program's threads can see, and so close.
struct OpenCounter {
  std::atomic<std::uint32_t> thread_token;
  /// Set last, so that a signal handler passes over an entry that is half made.
  std::atomic<bool> ready;
  std::uint32_t type;
  std::uint64_t config;
  int fd;
  std::uint64_t id;

  /// Whether `fd` is still this counter, and not a file that has taken its number.
  bool is_ours() const {
    std::uint64_t found = 0;
    return fd >= 0 && ::ioctl(fd, PERF_EVENT_IOC_ID, &found) == 0 && found == id;
  }
};

/// Constant, or every program would write to all of it as it starts.
constinit std::array<OpenCounter, 4096> open_counters{};
/// Spares a program that uses no counters from touching the table at every fork and thread exit.
std::atomic<bool> any_counter_opened;
std::atomic<int> open_failure;

void open_counter(OpenCounter& counter) {
  counter.fd = ring::open_thread_counter(counter.type, counter.config);
  if (counter.fd < 0 || ::ioctl(counter.fd, PERF_EVENT_IOC_ID, &counter.id) != 0) {
    open_failure.store(errno, std::memory_order_relaxed);
  }
}

void close_counter(OpenCounter& counter) {
  if (counter.ready.exchange(false) && counter.is_ours()) {
    ::syscall(SYS_close, counter.fd);
  }
  counter.thread_token.store(0, std::memory_order_release);
}

OpenCounter* counter_of_thread(std::uint32_t type, std::uint64_t config) {
  const std::uint32_t token = thread_token();
  for (OpenCounter& counter : open_counters) {
    if (counter.thread_token.load(std::memory_order_relaxed) == token && counter.ready.load() &&
        counter.type == type && counter.config == config) {
      return &counter;
    }
  }
  any_counter_opened.store(true);
  for (OpenCounter& counter : open_counters) {
    if (std::uint32_t none = 0; counter.thread_token.compare_exchange_strong(none, token)) {
      counter.type = type;
      counter.config = config;
      open_counter(counter);
      counter.ready.store(true);
      return &counter;
    }
  }
  open_failure.store(EMFILE, std::memory_order_relaxed);
  return nullptr;
}

}  // namespace

std::uint64_t read_perf_counter(std::uint32_t type, std::uint64_t config) noexcept {
  const KeepErrno keep_errno;
  std::uint64_t value = kCounterUnavailable;
  if (OpenCounter* counter = counter_of_thread(type, config);
      counter != nullptr && counter->fd >= 0) {
    if (!counter->is_ours()) {
      open_counter(*counter);
    }
    // The system call itself, because glibc's wrapper would let the thread be cancelled in here.
    if (::syscall(SYS_read, counter->fd, &value, sizeof value) == 0) {
      open_failure.store(EBUSY, std::memory_order_relaxed);
    }
  }
  return value;
}

void close_perf_counters(std::optional<std::uint32_t> token) noexcept {
  if (!any_counter_opened.load()) {
    return;
  }
  const KeepErrno keep_errno;
  for (OpenCounter& counter : open_counters) {
    const std::uint32_t holder = counter.thread_token.load(std::memory_order_relaxed);
    if (holder != 0 && holder == token.value_or(holder)) {
      close_counter(counter);
    }
  }
}

int take_perf_counter_failure() noexcept { return open_failure.exchange(0); }

}  // namespace ringtail::tracer
