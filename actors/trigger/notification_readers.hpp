#pragma once

#include <chrono>
#include <map>

#include "actors/runtime/caf_actor.hpp"
#include "actors/trigger/notification_queues.hpp"

namespace ringtail::actors {

/// Holds the requests for notifications until there are some.
class NotificationReaders {
 public:
  explicit NotificationReaders(ActorContext& actor) : actor_(actor) {}

  NotificationQueues& queues() { return queues_; }
  Task<Notifications> await(std::uint32_t user, request::AwaitNotifications wanted);
  void send(std::uint64_t queue, std::vector<Notice> notices);
  /// Answers everybody who waits with `reason`.
  void close(const Error& reason);

 private:
  using Clock = std::chrono::steady_clock;

  struct Waiter {
    std::uint32_t user = 0;
    request::AwaitNotifications wanted;
    Promise<Notifications> answer;
  };

  /// Answers those for whom there is news, and those whose time is up.
  void answer_waiters();
  Task<> watch_deadlines();

  ActorContext& actor_;
  NotificationQueues queues_;
  std::multimap<Clock::time_point, Waiter> waiters_;
  /// One timer serves all, since CAF cannot take one back.
  Clock::time_point timer_ = Clock::time_point::max();
};

}  // namespace ringtail::actors
