#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>

#include "protocol/session/triggers.hpp"

namespace ringtail {

using Deadline = std::chrono::steady_clock::time_point;
using AwaitOnce = std::function<Result<Notifications>(const request::AwaitNotifications&)>;

/// Nothing, or more than a lifetime, is for ever.
inline Deadline deadline_after(std::optional<std::uint64_t> microseconds) {
  constexpr std::uint64_t kLifetimeUs = std::uint64_t{1} << 52;
  return std::chrono::steady_clock::now() +
         std::chrono::microseconds(std::min(microseconds.value_or(kLifetimeUs), kLifetimeUs));
}

inline bool has_passed(Deadline deadline) { return std::chrono::steady_clock::now() >= deadline; }

/// A reader's place in the notifications of some triggers, or of all.
class NotificationReader {
 public:
  explicit NotificationReader(std::vector<std::string> triggers) : wanted_{std::move(triggers)} {}

  Result<> skip_to_now(const AwaitOnce& await) {
    RINGTAIL_LET(now, await({.triggers = wanted_.triggers, .skip_to_now = true}));
    wanted_.marks = std::move(now.marks);
    return {};
  }

  /// Has no items only if the deadline has passed.
  Result<Notifications> next(const AwaitOnce& await, Deadline deadline) {
    while (true) {
      const auto left =
          std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
      wanted_.wait_ms =
          static_cast<std::uint32_t>(std::clamp<std::int64_t>(left.count(), 0, UINT32_MAX));
      RINGTAIL_LET(news, await(wanted_));
      wanted_.marks = std::move(news.marks);
      if (!news.items.empty() || has_passed(deadline)) {
        return std::move(news);
      }
    }
  }

 private:
  request::AwaitNotifications wanted_;
};

}  // namespace ringtail
