#pragma once

#include <algorithm>
#include <chrono>
#include <future>
#include <memory>
#include <system_error>
#include <thread>
#include <vector>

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
    std::erase_if(left_behind_, [](const auto& thread) { return thread.expired(); });
    if (left_behind_.size() >= kMostLeftBehind) {
      return {};
    }
    const auto running = std::make_shared<const int>();
    std::packaged_task<std::invoke_result_t<Read>()> task(std::move(read));
    auto result = task.get_future();
    try {
      std::thread([work = std::move(task), running]() mutable { work(); }).detach();
    } catch (const std::system_error&) {
      return {};
    }
    const bool is_done = result.wait_for(credit_ / 2) == std::future_status::ready;
    last_used_ = Clock::now();
    credit_ -= last_used_ - now;
    if (!is_done) {
      left_behind_.emplace_back(running);
      return {};
    }
    return result.get();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::duration kMostCredit = std::chrono::seconds(4);
  static constexpr std::size_t kMostLeftBehind = 8;

  Clock::duration credit_ = kMostCredit;
  Clock::time_point last_used_ = Clock::now();
  /// Each expires when its thread ends.
  std::vector<std::weak_ptr<const int>> left_behind_;
};

}  // namespace ringtail::unwind
