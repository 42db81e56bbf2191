#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "actors/runtime/task.hpp"

namespace ringtail::actors {

/// Gives a session's commands their turns one at a time, in order. While one only waits, for a
/// relay or a snapshot's disk, it lends its turn to those that change nothing.
class CommandQueue {
 public:
  enum class Kind : std::uint8_t { changes, only_reads };

  Task<> turn(Kind kind) {
    Task<> begun = waiting_.emplace_back(kind, Promise<>()).second.task();
    advance();
    return begun;
  }

  /// Ends the latest turn. The first is the session's opening.
  void release() {
    if (!std::exchange(is_borrowed_, false)) {
      is_taken_ = false;
    }
    advance();
  }

  void lend() {
    is_lent_ = true;
    advance();
  }

  /// Until the borrower, if there is one, is done, so that none sees half of a change.
  Task<> take_back() {
    is_lent_ = false;
    Task<> returned = lender_.emplace().task();
    advance();
    return returned;
  }

 private:
  /// A loop, so that commands which end at once do not nest on the stack.
  void advance() {
    if (std::exchange(is_advancing_, true)) {
      return;
    }
    while (std::optional<Promise<>> next = take_next()) {
      next->set();
    }
    is_advancing_ = false;
  }

  std::optional<Promise<>> take_next() {
    if (is_borrowed_) {
      return std::nullopt;
    }
    if (lender_) {
      return std::exchange(lender_, std::nullopt);
    }
    const auto next = std::ranges::find_if(waiting_, [this](const auto& command) {
      return !is_taken_ || (is_lent_ && command.first == Kind::only_reads);
    });
    if (next == waiting_.end()) {
      return std::nullopt;
    }
    std::optional<Promise<>> promise = std::move(next->second);
    waiting_.erase(next);
    is_borrowed_ = std::exchange(is_taken_, true);
    return promise;
  }

  std::deque<std::pair<Kind, Promise<>>> waiting_;
  std::optional<Promise<>> lender_;
  bool is_taken_ = true;
  bool is_lent_ = false;
  bool is_borrowed_ = false;
  bool is_advancing_ = false;
};

}  // namespace ringtail::actors
