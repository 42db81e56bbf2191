#pragma once

// Coroutines for an actor's work of several steps. A function that returns a Task runs at once, up
// to the first thing that it has to wait for, and goes on later on the same actor; the actor takes
// other messages meanwhile. It must take its parameters by value. If the actor ends first, the
// function is dropped where it waits.

#include <coroutine>
#include <exception>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail::actors {

template <class T = void>
class Task;

namespace detail {

template <class T>
struct TaskState {
  std::optional<Result<T>> result;
  std::coroutine_handle<> waiter;
  bool is_abandoned = false;
};

/// The only thing that a Task's function can co_await, so that it must use the macros below.
template <class T>
class Awaited {
 public:
  explicit Awaited(std::shared_ptr<TaskState<T>> state) : state_(std::move(state)) {}
  bool await_ready() const { return state_->result.has_value(); }
  void await_suspend(std::coroutine_handle<> waiter) {
    if (state_->is_abandoned) {
      return waiter.destroy();
    }
    state_->waiter = waiter;
  }
  Result<T> await_resume() { return std::move(*state_->result); }

 private:
  std::shared_ptr<TaskState<T>> state_;
};

}  // namespace detail

/// The side of a Task that gives its result.
template <class T = void>
class Promise {
 public:
  Promise() = default;
  Promise(Promise&& other) noexcept = default;
  Promise& operator=(Promise&& other) noexcept {
    state_.swap(other.state_);
    return *this;
  }
  ~Promise() {
    if (state_) {
      state_->is_abandoned = true;
      if (state_->waiter) {
        state_->waiter.destroy();
      }
    }
  }

  Task<T> task() const { return Task<T>(state_); }

  /// Whoever waits goes on before this returns.
  void set(Result<T> result = {}) {
    const auto state = std::move(state_);
    state->result.emplace(std::move(result));
    if (state->waiter) {
      state->waiter.resume();
    }
  }

 private:
  std::shared_ptr<detail::TaskState<T>> state_ = std::make_shared<detail::TaskState<T>>();
};

/// A Result that may be still to come. It is awaited at most once; dropping it stops nothing.
template <class T>
class Task {
 public:
  Task(Result<T> ready)
      : state_(std::make_shared<detail::TaskState<T>>(detail::TaskState<T>{std::move(ready)})) {}
  Task(Failure failure) : Task(Result<T>(std::move(failure))) {}

  class promise_type {
   public:
    ~promise_type() {
      if (result_) {
        promise_.set(std::move(*result_));
      }
    }
    Task get_return_object() { return promise_.task(); }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_value(Result<T> result) { result_.emplace(std::move(result)); }
    void unhandled_exception() {
      try {
        throw;
      } catch (const std::exception& error) {
        result_.emplace(fail(ErrorCode::system, error.what()));
      }
    }
    template <class U>
    detail::Awaited<U> await_transform(detail::Awaited<U> awaited) {
      return awaited;
    }

   private:
    Promise<T> promise_;
    std::optional<Result<T>> result_;
  };

  detail::Awaited<T> awaited() const { return detail::Awaited<T>(state_); }

 private:
  friend class Promise<T>;
  explicit Task(std::shared_ptr<detail::TaskState<T>> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::TaskState<T>> state_;
};

template <class T>
Task(Result<T>) -> Task<T>;

/// The Result of a Task, once it has one; a Result stands for itself. The lambda keeps temporaries
/// out of the co_await expression, where GCC 12 destroys an aggregate's members twice (bug 99576).
#define RINGTAIL_AWAIT(...) \
  (co_await [&] { return ::ringtail::actors::Task(__VA_ARGS__).awaited(); }())

/// RINGTAIL_TRY and RINGTAIL_LET for a function that returns a Task. They take a Task too.
#define RINGTAIL_CO_TRY(...)                                           \
  do {                                                                 \
    auto ringtail_awaited = RINGTAIL_AWAIT(__VA_ARGS__);               \
    if (!ringtail_awaited) {                                           \
      co_return ::ringtail::fail(std::move(ringtail_awaited.error())); \
    }                                                                  \
  } while (false)
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define RINGTAIL_CO_LET(name, ...)                                \
  auto name##_result = RINGTAIL_AWAIT(__VA_ARGS__);               \
  if (!name##_result) {                                           \
    co_return ::ringtail::fail(std::move(name##_result.error())); \
  }                                                               \
  [[maybe_unused]] auto& name = *name##_result
// NOLINTEND(bugprone-macro-parentheses)

/// Waits for all, and gives their results in order.
template <class T>
Task<std::vector<Result<T>>> results_of(std::vector<Task<T>> tasks) {
  std::vector<Result<T>> results;
  for (const Task<T>& task : tasks) {
    Result<T> result = RINGTAIL_AWAIT(task);
    results.push_back(std::move(result));
  }
  co_return results;
}

/// Waits for all, and fails if one has.
template <class T>
Task<> all_of(std::vector<Task<T>> tasks) {
  RINGTAIL_CO_LET(results, results_of(std::move(tasks)));
  for (const Result<T>& result : results) {
    if (!result) {
      co_return fail(result.error());
    }
  }
  co_return {};
}

/// The same, and adds their values to `total` with +=.
template <class T>
Task<T> sum_of(T total, std::vector<Task<T>> tasks) {
  RINGTAIL_CO_LET(results, results_of(std::move(tasks)));
  for (const Result<T>& result : results) {
    if (!result) {
      co_return result;
    }
    total += *result;
  }
  co_return total;
}

namespace detail {
inline Task<> finish_first(Task<> task, std::shared_ptr<std::optional<Promise<>>> first) {
  Result<> result = RINGTAIL_AWAIT(task);
  if (*first) {
    std::exchange(*first, std::nullopt)->set(std::move(result));
  }
  co_return {};
}
}  // namespace detail

/// Waits for whichever is done first; the other goes on.
inline Task<> first_of(Task<> one, Task<> other) {
  const auto first = std::make_shared<std::optional<Promise<>>>(std::in_place);
  Task<> done = (*first)->task();
  detail::finish_first(std::move(one), first);
  detail::finish_first(std::move(other), first);
  return done;
}

/// For a Task that gives one alternative of a variant.
template <class Variant, class T>
Task<Variant> widened(Task<T> task) {
  co_return RINGTAIL_AWAIT(task);
}

/// Lets any number of an actor's functions wait for something to change.
class Signal {
 public:
  Task<> next() { return waiting_.emplace_back().task(); }
  /// They go on in the order that they came.
  void notify_all() {
    for (Promise<>& waiter : std::exchange(waiting_, {})) {
      waiter.set();
    }
  }

 private:
  std::vector<Promise<>> waiting_;
};

/// Closed until it is opened, and then open for good.
class Gate {
 public:
  Task<> pass() { return is_open_ ? Task<>(Result<>()) : opened_.next(); }
  void open() {
    is_open_ = true;
    opened_.notify_all();
  }

 private:
  bool is_open_ = false;
  Signal opened_;
};

}  // namespace ringtail::actors
