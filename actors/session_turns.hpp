#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <utility>

namespace ringtail::actors {

/// Runs a session's commands one at a time, in order. While one only waits, for a relay or a
/// snapshot's disk, it lends its turn to those that change nothing.
class SessionTurns {
 public:
  using Next = std::function<void()>;
  /// Calls its argument once, when it is done.
  using Task = std::function<void(const Next&)>;
  enum class Kind : std::uint8_t { alone, glance };

  void enqueue(Kind kind, Task task) {
    queue_.emplace_back(kind, std::move(task));
    advance();
  }

  /// Ends the present turn. The first is the session's opening.
  void release() {
    is_taken_ = false;
    advance();
  }

  void lend() {
    is_lent_ = true;
    advance();
  }

  /// Goes on once no glance is under way, so that none sees half of a change.
  void take_back(Next next) {
    is_lent_ = false;
    lender_ = std::move(next);
    advance();
  }

 private:
  void advance() {
    if (is_glancing_) {
      return;
    }
    if (lender_) {
      return std::exchange(lender_, nullptr)();
    }
    const auto next = std::ranges::find_if(queue_, [this](const auto& waiting) {
      return !is_taken_ || (is_lent_ && waiting.first == Kind::glance);
    });
    if (next == queue_.end()) {
      return;
    }
    const Task task = std::move(next->second);
    queue_.erase(next);
    is_glancing_ = std::exchange(is_taken_, true);
    task([this] { std::exchange(is_glancing_, false) ? advance() : release(); });
  }

  std::deque<std::pair<Kind, Task>> queue_;
  bool is_taken_ = true;
  bool is_lent_ = false;
  bool is_glancing_ = false;
  Next lender_;
};

}  // namespace ringtail::actors
