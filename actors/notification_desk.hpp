#pragma once

#include <map>

#include "actors/model/notification_queues.hpp"
#include "actors/service_actor.hpp"

namespace ringtail::actors {

/// Holds the requests for notifications, on the service actor, until there are some.
class NotificationDesk {
 public:
  explicit NotificationDesk(ActorState<ServiceActor>& actor) : actor_(actor) {}

  NotificationQueues& queues() { return queues_; }

  void await(std::uint32_t user, request::AwaitNotifications wanted, const Answer<Reply>& answer);
  void send(std::uint64_t queue, std::vector<Notice> notices);

  /// Answers everybody who waits with `reason`.
  void close(const Error& reason);

 private:
  using Clock = std::chrono::steady_clock;
  struct Waiter {
    std::uint32_t user = 0;
    request::AwaitNotifications wanted;
    Answer<Reply> answer;
  };

  /// Answers those for whom there is news, and those whose time is up.
  void answer_waiters();
  void set_timer();

  ActorState<ServiceActor>& actor_;
  NotificationQueues queues_;
  std::multimap<Clock::time_point, Waiter> waiters_;
  /// One timer serves all, since CAF cannot take one back.
  Clock::time_point timer_ = Clock::time_point::max();
};

}  // namespace ringtail::actors
