/* Asks to be told of an event, and prints one of its fields. */
#include <inttypes.h>
#include <ringtail/control.h>
#include <ringtail/ringtail.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int result) {
  if (result < 0) {
    fprintf(stderr, "%s\n", ringtail_ctl_last_error());
    exit(1);
  }
}

int main(void) {
  const char* const captures[] = {"code", NULL};
  const struct ringtail_ctl_rule rule = {.size = sizeof rule, .pattern = "shop:failure"};
  const struct ringtail_ctl_condition condition = {
      .size = sizeof condition, .rule = &rule, .captures = captures};
  const struct ringtail_ctl_action notify = {.size = sizeof notify, .kind = RINGTAIL_CTL_NOTIFY};
  const struct ringtail_ctl_action* const actions[] = {&notify, NULL};
  const struct ringtail_ctl_trigger trigger = {
      .size = sizeof trigger, .name = "failures", .condition = &condition, .actions = actions};
  check(ringtail_ctl_add_trigger(&trigger, NULL));

  const char* const names[] = {trigger.name, NULL};
  struct ringtail_ctl_subscription* subscription = NULL;
  check(ringtail_ctl_subscribe(names, 0, &subscription));

  RINGTAIL_EVENT(shop, failure, (code, 42));

  const struct ringtail_ctl_notification* const* news = NULL;
  check(ringtail_ctl_wait_notifications(subscription, RINGTAIL_CTL_NEVER, &news, NULL));
  printf("%s: code %" PRId64 "\n", news[0]->event, news[0]->captures[0]->numbers[0].as_signed);
  ringtail_ctl_free(news);
  ringtail_ctl_unsubscribe(subscription);
  check(ringtail_ctl_remove_trigger(&trigger, NULL));
  return 0;
}
