#pragma once

#include <pthread.h>

#include <condition_variable>
#include <coroutine>
#include <deque>
#include <exception>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

/// A coroutine that nobody waits for.
struct Detached {
  struct promise_type {  // NOLINT(readability-identifier-naming): the language's name.
    static Detached get_return_object() { return {}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::terminate(); }
  };
};

/// Threads that resume coroutines. `co_await pool` moves one to them.
class Pool {
 public:
  explicit Pool(int size) {
    for (int number = 1; number <= size; ++number) {
      threads_.emplace_back([this, number](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), ("worker-" + std::to_string(number)).c_str());
        while (const std::coroutine_handle<> job = take(stop)) {
          job.resume();
        }
      });
    }
  }

  void post(std::coroutine_handle<> job) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(job);
    has_jobs_.notify_one();
  }

  auto operator co_await() {
    struct Move : std::suspend_always {
      void await_suspend(std::coroutine_handle<> job) const { pool.post(job); }
      Pool& pool;
    };
    return Move{{}, *this};
  }

 private:
  std::coroutine_handle<> take(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!has_jobs_.wait(lock, stop, [this] { return !jobs_.empty(); })) {
      return nullptr;
    }
    const std::coroutine_handle<> job = jobs_.front();
    jobs_.pop_front();
    return job;
  }

  std::mutex mutex_;
  std::condition_variable_any has_jobs_;
  std::deque<std::coroutine_handle<>> jobs_;
  std::vector<std::jthread> threads_;
};
