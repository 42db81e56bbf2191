#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::drain {

/// A thread that does what would block an actor. It runs jobs in the order they were posted, and
/// sleeps on a doorbell that traced programs can ring too.
class Worker {
 public:
  using Job = std::function<void()>;
  /// Runs after each wake-up, and returns the CLOCK_MONOTONIC time by which it wants the next.
  using Routine = std::function<std::optional<std::uint64_t>()>;
  /// Whether the writers can do with an answer after `kPollPeriodNs`.
  using Patience = std::function<bool()>;

  /// Waking a thread on another CPU costs a writer microseconds. So while patient writers ring
  /// often, the thread looks at the doorbell at this period and their rings wake nobody.
  static constexpr std::uint64_t kPollPeriodNs = 1'000'000;

  static Result<std::shared_ptr<Worker>> start(const char* name, Routine routine = {},
                                               Patience patience = {});

  /// Runs the jobs that are left, then ends the thread.
  ~Worker();

  void post(Job job);
  SharedFd doorbell() const;

 private:
  struct Shared;
  explicit Worker(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace ringtail::drain
