#include "actors/trigger/notification_queues.hpp"

#include <algorithm>

#include "protocol/rules/nearest.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/wire/encoding.hpp"

namespace ringtail::actors {

void NotificationQueues::open(std::uint64_t queue, std::uint32_t owner,
                              const std::string& trigger) {
  queues_[queue] = {owner, trigger};
}

void NotificationQueues::send(std::uint64_t queue, std::vector<Notice> notices) {
  const auto found = queues_.find(queue);
  if (found == queues_.end()) {
    return;
  }
  Queue& own = found->second;
  for (Notice& notice : notices) {
    own.places.push_back({own.sent() + notice.dropped_before + 1, ++kept_so_far_});
    own.kept.push(std::move(notice.notification));
    own.places.erase(own.places.begin(), own.places.end() - std::ssize(own.kept.items()));
  }
}

void NotificationQueues::close(std::uint64_t queue) {
  constexpr std::size_t kMostClosed = 64;
  std::deque<std::uint64_t>& closed = closed_[queues_.at(queue).owner];
  closed.push_back(queue);
  if (closed.size() > kMostClosed) {
    queues_.erase(closed.front());
    closed.pop_front();
  }
}

Result<> NotificationQueues::check_names(std::uint32_t user,
                                         const std::vector<std::string>& names) const {
  std::vector<std::string> known;
  for (const auto& [id, queue] : queues_) {
    if (user == 0 || queue.owner == user) {
      known.push_back(queue.trigger);
    }
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) {
      return no_such_trigger(name, known);
    }
  }
  return {};
}

Notifications NotificationQueues::read(std::uint32_t user,
                                       const request::AwaitNotifications& wanted) const {
  constexpr std::size_t kMostReplyBytes = 1 << 20;
  struct Unread {
    const Notification* notification;
    std::uint64_t place;
    std::size_t mark;
  };
  std::map<std::uint64_t, Unread> unread;
  Notifications reply;
  for (const auto& [id, queue] : queues_) {
    if ((user != 0 && queue.owner != user) ||
        (!wanted.triggers.empty() && std::ranges::count(wanted.triggers, queue.trigger) == 0)) {
      continue;
    }
    const auto mark = std::ranges::find(wanted.marks, id, &NotificationMark::queue);
    const std::uint64_t passed = wanted.skip_to_now           ? queue.sent()
                                 : mark != wanted.marks.end() ? mark->passed
                                                              : 0;
    for (std::size_t index = queue.places.size(); index > 0 && queue.places[index - 1].own > passed;
         --index) {
      const auto [own, overall] = queue.places[index - 1];
      unread[overall] = {&queue.kept.items()[index - 1], own, reply.marks.size()};
    }
    reply.marks.push_back({id, passed});
  }
  std::size_t bytes = 0;
  for (auto next = unread.begin(); next != unread.end() && bytes < kMostReplyBytes; ++next) {
    const auto& [notification, place, mark] = next->second;
    reply.dropped += place - std::exchange(reply.marks[mark].passed, place) - 1;
    bytes += wire::encode(reply.items.emplace_back(*notification)).size();
  }
  return reply;
}

Failure no_such_trigger(const std::string& name, const std::vector<std::string>& known) {
  return fail(ErrorCode::not_found, "there is no trigger " + quote_start(name) +
                                        nearest_hint(name.substr(0, kMaxPatternLength), known));
}

}  // namespace ringtail::actors
