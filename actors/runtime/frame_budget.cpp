#include "actors/runtime/frame_budget.hpp"

#include <sys/socket.h>

#include <utility>

namespace ringtail::actors {

void FrameBudget::Share::release() {
  if (bytes_ != 0) {
    budget_->held_ -= std::exchange(bytes_, 0);
    budget_->holders_.erase(place_);
  }
}

bool FrameBudget::Share::hold(std::size_t bytes) {
  FrameBudget& budget = *budget_;
  const std::scoped_lock lock(budget.mutex_);
  if (bytes == 0 || evicted_) {
    release();
    return !evicted_;
  }
  if (bytes_ == 0) {
    place_ = budget.holders_.insert(budget.holders_.end(), this);
  }
  budget.held_ += bytes - std::exchange(bytes_, bytes);
  while (budget.held_ > kBytes) {
    Share& oldest = *budget.holders_.front();
    oldest.release();
    oldest.evicted_ = true;
    ::shutdown(oldest.socket_, SHUT_RD);
  }
  return !evicted_;
}

}  // namespace ringtail::actors
