/* Checks the triggers of libringtail-ctl from C. */
#include <ringtail/control.h>
#include <ringtail/ringtail.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                   \
  if (!(condition)) {                                                      \
    fprintf(stderr, "line %d: %s\n", __LINE__, ringtail_ctl_last_error()); \
    exit(1);                                                               \
  }

int main(void) {
  const char* const captures[] = {"ids", "word", "share", "none", NULL};
  const struct ringtail_ctl_rule rule = {.size = sizeof rule, .pattern = "c:hit"};
  struct ringtail_ctl_condition condition = {
      .size = sizeof condition, .rule = &rule, .captures = captures};
  const struct ringtail_ctl_action stop = {
      .size = sizeof stop, .kind = RINGTAIL_CTL_STOP_SESSION, .session = "gone"};
  const struct ringtail_ctl_action notify = {.size = sizeof notify, .once = 1, .count = 2};
  const struct ringtail_ctl_action* const actions[] = {&stop, &notify, NULL};
  const struct ringtail_ctl_trigger trigger = {
      .size = sizeof trigger, .name = "c", .condition = &condition, .actions = actions};
  CHECK(ringtail_ctl_add_trigger(&trigger, NULL) == 0);
  CHECK(strstr(ringtail_ctl_last_warnings(), "no session 'gone'"));
  CHECK(ringtail_ctl_add_trigger(&trigger, NULL) == RINGTAIL_CTL_ALREADY_EXISTS);
  CHECK(ringtail_ctl_add_trigger(NULL, NULL) == RINGTAIL_CTL_INVALID_ARGUMENT);

  struct ringtail_ctl_subscription* subscription = NULL;
  const struct ringtail_ctl_notification* const* news = NULL;
  uint64_t dropped = 9;
  CHECK(ringtail_ctl_subscribe(captures, 0, &subscription) == RINGTAIL_CTL_NOT_FOUND);
  CHECK(ringtail_ctl_subscribe(NULL, 0, &subscription) == 0);
  CHECK(ringtail_ctl_wait_notifications(subscription, 1000, &news, NULL) == 0);
  ringtail_ctl_free(news);
  for (int hit = 0; hit < 3; ++hit) {
    const int ids[] = {-4, 5};
    RINGTAIL_EVENT(c, hit, (ids, RINGTAIL_ARRAY(ids, 2)), (word, "hi"), (share, 0.5F));
  }
  CHECK(ringtail_ctl_wait_notifications(subscription, 60000000, &news, &dropped) == 1);
  const struct ringtail_ctl_capture* const* values = news[0]->captures;
  CHECK(dropped == 0 && news[0]->firing == 2 && strcmp(news[0]->event, "c:hit") == 0);
  CHECK(values[0]->is_array && values[0]->count == 2 && values[0]->numbers[0].as_signed == -4);
  CHECK(strcmp(values[1]->text, "hi") == 0 && values[2]->numbers[0].as_real == 0.5);
  CHECK(values[3]->kind == RINGTAIL_CTL_UNAVAILABLE && values[4] == NULL);
  ringtail_ctl_free(news);
  ringtail_ctl_unsubscribe(subscription);

  const struct ringtail_ctl_trigger_status* const* listed = NULL;
  const struct ringtail_ctl_trigger_status* last = NULL;
  CHECK(ringtail_ctl_list_triggers(&listed) == 1);
  CHECK(ringtail_ctl_remove_trigger(listed[0]->trigger, &last) == 0);
  CHECK(last->fired == 3 && last->actions[0]->failed == 3 && last->actions[1]->done == 1);
  ringtail_ctl_free(last);
  /* What is listed can be added as it is. */
  CHECK(ringtail_ctl_add_trigger(listed[0]->trigger, NULL) == 0);
  CHECK(ringtail_ctl_remove_trigger(&trigger, NULL) == 0);
  ringtail_ctl_free(listed);

  condition = (struct ringtail_ctl_condition){.size = sizeof condition,
                                              .kind = RINGTAIL_CTL_BUFFER_USAGE_HIGH,
                                              .session = "s",
                                              .threshold_ratio = 0.75};
  CHECK(ringtail_ctl_add_trigger(&trigger, &last) == 0);
  CHECK(last->trigger->condition->threshold_ratio == 0.75);
  ringtail_ctl_free(last);
  return ringtail_ctl_remove_trigger(&trigger, NULL);
}
