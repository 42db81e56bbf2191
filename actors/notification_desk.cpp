#include "actors/notification_desk.hpp"

#include <algorithm>

namespace ringtail::actors {

void NotificationDesk::await(std::uint32_t user, request::AwaitNotifications wanted,
                             const Answer<Reply>& answer) {
  // A client that has gone is noticed only when it is answered.
  constexpr std::uint32_t kLongestWaitMs = 30'000;
  if (const Result<> known =
          wanted.marks.empty() ? queues_.check_names(user, wanted.triggers) : Result<>();
      !known) {
    return answer(fail(known.error()));
  }
  Notifications news = queues_.read(user, wanted);
  if (!news.items.empty() || wanted.skip_to_now || wanted.wait_ms == 0) {
    return answer(std::move(news));
  }
  const std::chrono::milliseconds wait(std::min(wanted.wait_ms, kLongestWaitMs));
  wanted.marks = std::move(news.marks);
  waiters_.emplace(Clock::now() + wait, Waiter{user, std::move(wanted), answer});
  set_timer();
}

void NotificationDesk::send(std::uint64_t queue, std::vector<Notice> notices) {
  queues_.send(queue, std::move(notices));
  answer_waiters();
}

void NotificationDesk::close(const Error& reason) {
  for (const auto& [deadline, waiter] : std::exchange(waiters_, {})) {
    waiter.answer(fail(reason));
  }
}

void NotificationDesk::answer_waiters() {
  std::erase_if(waiters_, [this, now = Clock::now()](const auto& entry) {
    const auto& [deadline, waiter] = entry;
    Notifications news = queues_.read(waiter.user, waiter.wanted);
    if (news.items.empty() && deadline > now) {
      return false;
    }
    waiter.answer(std::move(news));
    return true;
  });
}

void NotificationDesk::set_timer() {
  if (waiters_.empty() || waiters_.begin()->first >= timer_) {
    return;
  }
  timer_ = waiters_.begin()->first;
  actor_.after(std::chrono::ceil<std::chrono::milliseconds>(timer_ - Clock::now()),
               [this, due = timer_] {
                 if (timer_ == due) {
                   timer_ = Clock::time_point::max();
                   answer_waiters();
                   set_timer();
                 }
               });
}

}  // namespace ringtail::actors
