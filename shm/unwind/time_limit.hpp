#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <system_error>
#include <thread>

namespace ringtail::unwind {

/// Reading another process's files or memory can block for ever, as on a file server that has gone.
/// This runs such reads on threads that it can leave behind, and waits for them at most half the
/// time.
class TimeLimit {
 public:
  /// What `read` returns, or an empty value if that takes too long. `read` must own its data.
  template <class Read>
  std::invoke_result_t<Read> run(Read read) {
    const Clock::time_point now = Clock::now();
    credit_ = std::min(kMostCredit, credit_ + (now - last_used_));
    last_used_ = now;
    // Each thread that has not come back holds a reference.
    if (running_.use_count() > kMostLeftBehind) {
      return {};
    }
    std::packaged_task<std::invoke_result_t<Read>()> task(std::move(read));
    auto result = task.get_future();
    try {
      std::thread([work = std::move(task), running = running_]() mutable { work(); }).detach();
    } catch (const std::system_error&) {
      return {};
    }
    const bool is_done = result.wait_for(credit_ / 2) == std::future_status::ready;
    last_used_ = Clock::now();
    credit_ -= last_used_ - now;
    return is_done ? result.get() : std::invoke_result_t<Read>{};
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::duration kMostCredit = std::chrono::seconds(4);
  static constexpr long kMostLeftBehind = 8;

  Clock::duration credit_ = kMostCredit;
  Clock::time_point last_used_ = Clock::now();
  std::shared_ptr<const int> running_ = std::make_shared<const int>();
};

}  // namespace ringtail::unwind
