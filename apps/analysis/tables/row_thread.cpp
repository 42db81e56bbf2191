#include "apps/analysis/tables/row_thread.hpp"

namespace ringtail::analysis {

Scan RowThread::scan(Pass pass) {
  return {1, [pass = std::move(pass)] { return std::make_unique<RowThread>(pass); }};
}

RowThread::~RowThread() {
  if (thread_.joinable()) {
    {
      const std::scoped_lock lock(mutex_);
      batch_ = nullptr;
      is_turn_of_pass_ = true;
    }
    turn_changed_.notify_all();
    thread_.join();
  }
}

std::size_t RowThread::fill(Batch& batch) {
  std::unique_lock lock(mutex_);
  batch_ = &batch;
  count_ = 0;
  is_turn_of_pass_ = true;
  if (!thread_.joinable()) {
    thread_ = std::thread([this] { run(); });
  }
  turn_changed_.notify_all();
  turn_changed_.wait(lock, [&] { return has_ended_ || !is_turn_of_pass_; });
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  return count_;
}

void RowThread::run() {
  try {
    pass_(*this);
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  has_ended_ = true;
  turn_changed_.notify_all();
}

void RowThread::hand_over() {
  std::unique_lock lock(mutex_);
  is_turn_of_pass_ = false;
  turn_changed_.notify_all();
  turn_changed_.wait(lock, [&] { return is_turn_of_pass_; });
}

}  // namespace ringtail::analysis
