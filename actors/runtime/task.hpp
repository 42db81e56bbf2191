#pragma once

// Coroutines for an actor's work of several steps. A function that returns a Task runs at once, up
// to the first thing that it has to wait for, and goes on later on the same actor; the actor takes
// other messages meanwhile. It must take its parameters by value. If the actor ends first, the
// function is dropped where it waits.

#include <coroutine>
#include <memory>
#include <utility>
#include <vector>

#include <concepts>
#include "shm/worker/any_result.hpp"

namespace ringtail::actors {

template <class T = void>
class Task;

namespace detail {

struct TaskState {
  worker::AnyResult result;
  std::coroutine_handle<> waiter;
  bool is_abandoned = false;
};

/// The only thing that a Task's function can co_await, so that it must use the macros below.
class AnyAwaited {
 public:
  explicit AnyAwaited(std::shared_ptr<TaskState> state) : state_(std::move(state)) {}
  bool await_ready() const { return static_cast<bool>(state_->result); }
  void await_suspend(std::coroutine_handle<> waiter) {
    if (state_->is_abandoned) {
      return waiter.destroy();
    }
    state_->waiter = waiter;
  }
  worker::AnyResult await_resume() { return std::move(state_->result); }

 private:
  std::shared_ptr<TaskState> state_;
};

template <class T>
struct Awaited : AnyAwaited {
  using AnyAwaited::AnyAwaited;
  Result<T> await_resume() { return std::move(AnyAwaited::await_resume().template as<T>()); }
};

}  // namespace detail

/// The side of a Task that gives its result, for code that does not know the result's type.
class AnyPromise {
 public:
  AnyPromise();
  AnyPromise(AnyPromise&& other) noexcept = default;
  AnyPromise& operator=(AnyPromise&& other) noexcept;
  ~AnyPromise();

  template <class T>
  Task<T> task() const {
    return Task<T>(state_);
  }
  /// Whoever waits goes on before this returns.
  void set(worker::AnyResult result);

 private:
  std::shared_ptr<detail::TaskState> state_;
};

template <class T = void>
class Promise {
 public:
  Task<T> task() const { return any_.task<T>(); }
  void set(Result<T> result = {}) { any_.set(worker::AnyResult(std::move(result))); }

 private:
  AnyPromise any_;
};

namespace detail {

class Coroutine {
 public:
  Coroutine() = default;
  Coroutine(const Coroutine&) = delete;
  Coroutine& operator=(const Coroutine&) = delete;
  /// After the function's variables have gone.
  ~Coroutine();

  std::suspend_never initial_suspend() { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; }
  template <std::derived_from<AnyAwaited> A>
  A await_transform(A awaited) {
    return awaited;
  }

 protected:
  /// Of the exception that is being handled.
  static Failure current_failure();

  AnyPromise promise_;
  worker::AnyResult result_;
};

std::shared_ptr<TaskState> finished_with(worker::AnyResult result);

}  // namespace detail

/// A Result that may be still to come. It is awaited at most once; dropping it stops nothing.
template <class T>
class Task {
 public:
  Task(Result<T> ready) : state_(detail::finished_with(worker::AnyResult(std::move(ready)))) {}
  Task(Failure failure) : Task(Result<T>(std::move(failure))) {}

  struct promise_type : detail::Coroutine {
    promise_type() = default;
    Task get_return_object() { return promise_.template task<T>(); }
    void return_value(Result<T> result) { result_ = worker::AnyResult(std::move(result)); }
    void unhandled_exception() { return_value(current_failure()); }
  };

  detail::Awaited<T> awaited() const { return detail::Awaited<T>(state_); }

 private:
  friend class AnyPromise;
  explicit Task(std::shared_ptr<detail::TaskState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::TaskState> state_;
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
  Result<> all;
  for (const Task<T>& task : tasks) {
    const Result<T> result = RINGTAIL_AWAIT(task);
    if (all && !result) {
      all = fail(result.error());
    }
  }
  co_return all;
}

/// The same, and adds their values to `total` with +=.
template <class T>
Task<T> sum_of(T total, std::vector<Task<T>> tasks) {
  Result<T> sum = std::move(total);
  for (const Task<T>& task : tasks) {
    Result<T> result = RINGTAIL_AWAIT(task);
    if (sum && result) {
      *sum += *result;
    } else if (sum) {
      sum = std::move(result);
    }
  }
  co_return sum;
}

/// Waits for whichever is done first; the other goes on.
Task<> first_of(Task<> one, Task<> other);

/// For a Task that gives one alternative of a variant.
template <class Variant, class T>
Task<Variant> widened(Task<T> task) {
  co_return RINGTAIL_AWAIT(task);
}

/// Lets any number of an actor's functions wait for something to change.
class Signal {
 public:
  Task<> next();
  /// They go on in the order that they came.
  void notify_all();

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
