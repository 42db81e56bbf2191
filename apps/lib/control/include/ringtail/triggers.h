/* Triggers and their notifications, in libringtail-ctl. The conventions of <ringtail/control.h>
 * hold here too, and that header includes this one. */
#ifndef RINGTAIL_TRIGGERS_H
#define RINGTAIL_TRIGGERS_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <ringtail/control.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum ringtail_ctl_condition_kind {
  RINGTAIL_CTL_EVENT_RULE_MATCHES,
  RINGTAIL_CTL_BUFFER_USAGE_HIGH,
  RINGTAIL_CTL_BUFFER_USAGE_LOW,
  RINGTAIL_CTL_CONSUMED_SIZE,
  RINGTAIL_CTL_ROTATION_ONGOING,
  RINGTAIL_CTL_ROTATION_COMPLETED
};

enum ringtail_ctl_syscall_site {
  RINGTAIL_CTL_ENTRY_AND_EXIT,
  RINGTAIL_CTL_ENTRY_ONLY,
  RINGTAIL_CTL_EXIT_ONLY
};

struct ringtail_ctl_condition {
  size_t size RINGTAIL_ALIGNED_;
  int kind;   /* ringtail_ctl_condition_kind */
  int domain; /* ringtail_ctl_domain, for an event rule */
  /* The session that is watched. An event rule needs none; with one, it watches only the programs
   * of that session while it records, and the trigger ends with it. */
  const char* session;
  const struct ringtail_ctl_rule* rule; /* default: every event */
  const char* const* captures;          /* ends with NULL */
  const char* channel;                  /* for buffer usage; default: any */
  uint64_t threshold_bytes;
  double threshold_ratio; /* for buffer usage, in place of bytes if above 0 */
  int syscall_site;       /* ringtail_ctl_syscall_site */
  /* If not 0, the rule names spans, and one fires when it ends after more than this. */
  uint64_t longer_than_ns RINGTAIL_ALIGNED_;
};

enum ringtail_ctl_action_kind {
  RINGTAIL_CTL_NOTIFY,
  RINGTAIL_CTL_START_SESSION,
  RINGTAIL_CTL_STOP_SESSION,
  RINGTAIL_CTL_ROTATE_SESSION,
  RINGTAIL_CTL_SNAPSHOT_SESSION
};

struct ringtail_ctl_action {
  size_t size;
  int kind; /* ringtail_ctl_action_kind */
  /* If not 0, only firing number `count` is answered; otherwise each multiple of it. */
  int once;
  uint64_t count; /* default: 1 */
  uint64_t limit; /* default: none */
  const char* session;
  const struct ringtail_ctl_snapshot_output* output; /* default: the session's outputs */
  uint64_t cooldown_ns; /* after a firing that it has answered; default: none */
  uint64_t last_ns;     /* that a snapshot holds before the firing; default: all */
};

enum ringtail_ctl_trigger_flag {
  /* For root: the trigger is that of the user `owner`. */
  RINGTAIL_CTL_HAS_OWNER = 1
};

struct ringtail_ctl_trigger {
  size_t size;
  const char* name; /* default: trigger0, trigger1 and so on */
  const struct ringtail_ctl_condition* condition;
  const struct ringtail_ctl_action* const* actions; /* ends with NULL */
  uint32_t flags;                                   /* ringtail_ctl_trigger_flag */
  uint32_t owner;
};

/* The counts add up to the firings that the action's rate policy let through. */
struct ringtail_ctl_action_status {
  size_t size;
  uint64_t done;
  uint64_t failed;
  uint64_t merged;
  uint64_t over_limit;
  uint64_t waiting;
  const char* last_error; /* or NULL */
  const char* last_path;  /* or NULL */
  uint64_t in_cooldown;
};

struct ringtail_ctl_trigger_status {
  size_t size;
  const struct ringtail_ctl_trigger* trigger;
  uint64_t fired;
  const struct ringtail_ctl_action_status* const* actions;
  const char* const* matched;
  const char* const* warnings;
};

/* Starts a daemon if none is running. Here and below `status` may be NULL; otherwise release
 * `*status` with ringtail_ctl_free. */
int ringtail_ctl_add_trigger(const struct ringtail_ctl_trigger* trigger,
                             const struct ringtail_ctl_trigger_status** status);
int ringtail_ctl_list_triggers(const struct ringtail_ctl_trigger_status* const** triggers);

/* Reads only the name and the owner. Returns once the trigger has acted on the events so far. */
int ringtail_ctl_remove_trigger(const struct ringtail_ctl_trigger* trigger,
                                const struct ringtail_ctl_trigger_status** status);

enum ringtail_ctl_capture_kind {
  RINGTAIL_CTL_UNAVAILABLE,
  RINGTAIL_CTL_SIGNED,
  RINGTAIL_CTL_UNSIGNED,
  RINGTAIL_CTL_REAL,
  RINGTAIL_CTL_TEXT
};

union ringtail_ctl_number {
  int64_t as_signed;
  uint64_t as_unsigned;
  double as_real;
};

struct ringtail_ctl_capture {
  size_t size;
  const char* name;
  int kind; /* ringtail_ctl_capture_kind */
  int is_array;
  size_t count; /* of `numbers`: 1, unless it is an array */
  const union ringtail_ctl_number* numbers;
  const char* text;
};

struct ringtail_ctl_notification {
  size_t size;
  const char* trigger;
  uint32_t owner;
  int condition;     /* ringtail_ctl_condition_kind */
  uint64_t firing;   /* from 1 */
  int64_t time_ns;   /* since the epoch */
  const char* event; /* or NULL, as are `session` and `channel` */
  const struct ringtail_ctl_capture* const* captures;
  const char* session;
  const char* channel;
  uint64_t bytes;           /* in the fullest ring, or written by the session */
  uint64_t capacity;        /* of that ring */
  const char* const* paths; /* a rotation's chunk, and what earlier actions wrote */
};

/* A reader's place among notifications. For one thread at a time. It holds no connection, and the
 * daemon keeps nothing for it. */
struct ringtail_ctl_subscription;

enum ringtail_ctl_subscription_flag {
  /* Begins with the notifications that the daemon has kept, rather than with the next. */
  RINGTAIL_CTL_FROM_KEPT = 1
};

/* `triggers` ends with NULL. NULL itself means all, also those that are added later. */
int ringtail_ctl_subscribe(const char* const* triggers, uint64_t flags,
                           struct ringtail_ctl_subscription** subscription);
void ringtail_ctl_unsubscribe(struct ringtail_ctl_subscription* subscription);

/* Waits for up to `timeout_us`, or RINGTAIL_CTL_NEVER, and gives a list, which is empty only if the
 * time ran out. `dropped`, unless NULL, gets the number that were missed since the last call. */
int ringtail_ctl_wait_notifications(struct ringtail_ctl_subscription* subscription,
                                    int64_t timeout_us,
                                    const struct ringtail_ctl_notification* const** notifications,
                                    uint64_t* dropped);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#include <ringtail/detail/leave.h>

#endif
