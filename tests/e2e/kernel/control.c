/* Records its own kernel events in the session "s", through libringtail-ctl or liblttng-ctl. */
#include <lttng/lttng.h>
#include <ringtail/control.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition)                                                          \
  do {                                                                            \
    if (!(condition)) {                                                           \
      fprintf(stderr, "failed: %s; %s\n", #condition, ringtail_ctl_last_error()); \
      exit(1);                                                                    \
    }                                                                             \
  } while (0)

void probed(void);
__attribute__((noinline)) void probed(void) { CHECK(lseek(-7, 42, SEEK_SET) < 0); }

static void use_ringtail(const char* program) {
  char text[4200];
  struct ringtail_ctl_handle* handle = NULL;
  CHECK(ringtail_ctl_open("s", RINGTAIL_CTL_DOMAIN_KERNEL, &handle) == 0);
  snprintf(text, sizeof text, "%d", getpid());
  CHECK(ringtail_ctl_track(handle, RINGTAIL_CTL_VPID, text) == 0);
  snprintf(text, sizeof text, "%s:probed", program);
  const struct ringtail_ctl_rule call = {.size = sizeof call,
                                         .pattern = "lseek",
                                         .filter = "offset == 42",
                                         .kind = RINGTAIL_CTL_SYSCALL};
  const struct ringtail_ctl_rule probe = {.size = sizeof probe,
                                          .pattern = "hit",
                                          .kind = RINGTAIL_CTL_USERSPACE_PROBE,
                                          .location = text};
  CHECK(ringtail_ctl_enable_event(handle, NULL, &call) == 0);
  CHECK(ringtail_ctl_enable_event(handle, NULL, &probe) == 0);
  CHECK(ringtail_ctl_add_context(handle, NULL, "tid", NULL) == 0);

  const struct ringtail_ctl_event* const* events = NULL;
  CHECK(ringtail_ctl_list_events(handle, NULL, &events) == 2);
  CHECK(events[0]->rule->kind == RINGTAIL_CTL_SYSCALL);
  CHECK(strcmp(events[1]->rule->location, text) == 0 && strcmp(events[1]->matched[0], "hit") == 0);
  ringtail_ctl_free((const void*)events);
  const struct ringtail_ctl_tracker* const* trackers = NULL;
  CHECK(ringtail_ctl_list_trackers(handle, &trackers) == 2 && !trackers[0]->all);
  ringtail_ctl_free((const void*)trackers);
  const struct ringtail_ctl_tracepoint* const* calls = NULL;
  CHECK(ringtail_ctl_list_syscalls(&calls) > 200);
  ringtail_ctl_free((const void*)calls);

  CHECK(ringtail_ctl_start(handle) == 0);
  probed();
  CHECK(ringtail_ctl_stop(handle, NULL) == 0);
  ringtail_ctl_close(handle);
}

static void use_lttng(const char* program) {
  struct lttng_domain domain = {.type = LTTNG_DOMAIN_KERNEL};
  struct lttng_handle* handle = lttng_create_handle("s", &domain);
  struct lttng_process_attr_tracker_handle* pids = NULL;
  CHECK(lttng_session_get_tracker_handle("s", LTTNG_DOMAIN_KERNEL, LTTNG_PROCESS_ATTR_PROCESS_ID,
                                         &pids) == LTTNG_OK);
  CHECK(lttng_process_attr_tracker_handle_set_tracking_policy(
            pids, LTTNG_TRACKING_POLICY_INCLUDE_SET) == 0);
  CHECK(lttng_process_attr_process_id_tracker_handle_add_pid(pids, getpid()) == 0);
  lttng_process_attr_tracker_handle_destroy(pids);

  struct lttng_channel channel = {.name = "k"};
  lttng_channel_set_default_attr(&domain, &channel.attr);
  CHECK(lttng_enable_channel(handle, &channel) == 0);
  CHECK(lttng_enable_channel(handle, &channel) == -LTTNG_ERR_KERN_CHAN_EXIST);
  struct lttng_event call = {.type = LTTNG_EVENT_SYSCALL, .name = "lseek"};
  CHECK(lttng_enable_event_with_filter(handle, &call, "k", "offset == 42") == 0);
  struct lttng_event* probe = lttng_event_create();
  *probe = (struct lttng_event){.type = LTTNG_EVENT_USERSPACE_PROBE, .name = "hit"};
  CHECK(lttng_event_set_userspace_probe_location(
            probe, lttng_userspace_probe_location_function_create(
                       program, "probed",
                       lttng_userspace_probe_location_lookup_method_function_elf_create())) == 0);
  CHECK(lttng_enable_event(handle, probe, "k") == 0);
  lttng_event_destroy(probe);
  struct lttng_event_context tid = {.ctx = LTTNG_EVENT_CONTEXT_TID};
  CHECK(lttng_add_context(handle, &tid, NULL, NULL) == 0);

  struct lttng_event* events = NULL;
  CHECK(lttng_list_events(handle, "k", &events) == 2 && events[0].type == LTTNG_EVENT_SYSCALL);
  CHECK(strcmp(lttng_userspace_probe_location_function_get_function_name(
                   lttng_event_get_userspace_probe_location(&events[1])),
               "probed") == 0);
  free(events);
  CHECK(lttng_list_syscalls(&events) > 200);
  free(events);

  struct lttng_domain* domains = NULL;
  CHECK(lttng_list_domains("s", &domains) == 1 && domains->type == LTTNG_DOMAIN_KERNEL &&
        domains->buf_type == LTTNG_BUFFER_GLOBAL);
  free(domains);

  CHECK(lttng_start_tracing("s") == 0);
  probed();
  CHECK(lttng_stop_tracing("s") == 0);
  lttng_destroy_handle(handle);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  (strcmp(argv[1], "lttng") == 0 ? use_lttng : use_ringtail)(argv[0]);
  return 0;
}
