#include "actors/runtime/task.hpp"

#include <exception>
#include <optional>

namespace ringtail::actors {

AnyPromise::AnyPromise() : state_(std::make_shared<detail::TaskState>()) {}

AnyPromise& AnyPromise::operator=(AnyPromise&& other) noexcept {
  state_.swap(other.state_);
  return *this;
}

AnyPromise::~AnyPromise() {
  if (state_) {
    state_->is_abandoned = true;
    if (state_->waiter) {
      state_->waiter.destroy();
    }
  }
}

void AnyPromise::set(worker::AnyResult result) {
  const std::shared_ptr<detail::TaskState> state = std::move(state_);
  state->result = std::move(result);
  if (state->waiter) {
    state->waiter.resume();
  }
}

namespace detail {

Coroutine::~Coroutine() {
  if (result_) {
    promise_.set(std::move(result_));
  }
}

Failure Coroutine::current_failure() {
  try {
    throw;
  } catch (const std::exception& error) {
    return fail(ErrorCode::system, error.what());
  }
}

std::shared_ptr<TaskState> finished_with(worker::AnyResult result) {
  return std::make_shared<TaskState>(TaskState{std::move(result)});
}

}  // namespace detail

namespace {

Task<> finish_first(Task<> task, std::shared_ptr<std::optional<Promise<>>> first) {
  Result<> result = RINGTAIL_AWAIT(task);
  if (*first) {
    std::exchange(*first, std::nullopt)->set(std::move(result));
  }
  co_return {};
}

}  // namespace

Task<> first_of(Task<> one, Task<> other) {
  const auto first = std::make_shared<std::optional<Promise<>>>(std::in_place);
  Task<> done = (*first)->task();
  finish_first(std::move(one), first);
  finish_first(std::move(other), first);
  return done;
}

Task<> Signal::next() { return waiting_.emplace_back().task(); }

void Signal::notify_all() {
  for (Promise<>& waiter : std::exchange(waiting_, {})) {
    waiter.set();
  }
}

}  // namespace ringtail::actors
