#include "apps/lib/client/notification_reader.hpp"
#include "apps/lib/control/conversions.hpp"

using namespace ringtail;
using namespace ringtail::ctl;

struct ringtail_ctl_subscription {
  NotificationReader reader;
};

namespace {

AwaitOnce await_with(Client& client) {
  return [&client](const request::AwaitNotifications& once) { return client.ask(once); };
}

const ringtail_ctl_capture* c_capture(Arena& arena, const CapturedValue& value) {
  const std::string bytes(reinterpret_cast<const char*>(value.numbers.data()),
                          value.numbers.size() * sizeof(ringtail_ctl_number));
  return arena.keep<ringtail_ctl_capture>(
      {.name = arena.copy(value.name),
       .kind = static_cast<int>(value.kind),
       .is_array = value.is_array ? 1 : 0,
       .count = value.numbers.size(),
       // All that an arena holds is aligned for any type.
       .numbers = reinterpret_cast<const ringtail_ctl_number*>(arena.copy(bytes)),
       .text = value.kind == CapturedValue::Kind::text ? arena.copy(value.text) : nullptr});
}

const ringtail_ctl_notification* c_notification(Arena& arena, const Notification& notification) {
  return arena.keep<ringtail_ctl_notification>(
      {.trigger = arena.copy(notification.trigger),
       .owner = notification.owner,
       .condition = static_cast<int>(notification.condition),
       .firing = notification.firing,
       .time_ns = notification.time,
       .event = arena.optional_text(notification.event),
       .captures = arena.list(arena.each(notification.captures, c_capture)),
       .session = arena.optional_text(notification.session),
       .channel = arena.optional_text(notification.channel),
       .bytes = notification.bytes,
       .capacity = notification.capacity,
       .paths = arena.copy(notification.paths)});
}

}  // namespace

int ringtail_ctl_subscribe(const char* const* triggers, uint64_t flags,
                           ringtail_ctl_subscription** subscription) {
  return api_call([&](Client& client) -> Result<int> {
    RINGTAIL_TRY(required(subscription, "the place for the subscription"));
    if (flags > RINGTAIL_CTL_FROM_KEPT) {
      return fail(ErrorCode::unsupported, "a flag is not one that this library knows");
    }
    const NotificationReader from_kept(read_texts(triggers));
    NotificationReader from_now = from_kept;
    // In either case, since it checks the names.
    RINGTAIL_TRY(from_now.skip_to_now(await_with(client)));
    *subscription = new ringtail_ctl_subscription{flags != 0 ? from_kept : from_now};
    return 0;
  });
}

void ringtail_ctl_unsubscribe(ringtail_ctl_subscription* subscription) { delete subscription; }

int ringtail_ctl_wait_notifications(ringtail_ctl_subscription* subscription, int64_t timeout_us,
                                    const ringtail_ctl_notification* const** notifications,
                                    uint64_t* dropped) {
  return api_call([&](Client& client) -> Result<int> {
    RINGTAIL_TRY(required(subscription, "the subscription"));
    RINGTAIL_TRY(required(notifications, "the place for the list"));
    const Deadline deadline =
        deadline_after(timeout_us < 0 ? std::nullopt : std::optional<std::uint64_t>(timeout_us));
    RINGTAIL_LET(news, subscription->reader.next(await_with(client), deadline));
    if (dropped != nullptr) {
      *dropped = news.dropped;
    }
    Arena arena;
    return arena.hand_over(arena.each(news.items, c_notification), notifications);
  });
}
