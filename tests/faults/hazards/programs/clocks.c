/* Steps whose events must have the right times. */
#include <pthread.h>
#include <ringtail/ringtail.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "steps.h"

static _Alignas(128) atomic_int handed;

static void* hand_numbers(void* count) {
  for (int n = 1; n <= (int)(intptr_t)count; ++n) {
    RINGTAIL_EVENT(hazard, put, (n, n));
    atomic_store_explicit(&handed, n, memory_order_release);
  }
  return NULL;
}

/* One thread records numbers and then hands them over, and another records those that it gets. */
void step_hand_off(const char* count) {
  const int last = number(count);
  pthread_t giver;
  REQUIRE(pthread_create(&giver, NULL, hand_numbers, (void*)(intptr_t)last) == 0);
  for (int n = 0, seen = 0; n < last; seen = n) {
    n = atomic_load_explicit(&handed, memory_order_acquire);
    if (n != seen) {
      RINGTAIL_EVENT(hazard, got, (n, n));
    }
  }
  pthread_join(giver, NULL);
}

/* Makes a time namespace whose clock is that far ahead of the host's, and a child in it. */
void step_fork_ahead(const char* seconds) {
  REQUIRE_RIGHT(unshare(CLONE_NEWTIME) == 0);
  FILE* offsets = fopen("/proc/self/timens_offsets", "we");
  REQUIRE_RIGHT(offsets != NULL && fprintf(offsets, "monotonic %s 0", seconds) > 0 &&
                fclose(offsets) == 0);
  const pid_t child = fork();
  if (child == 0) {
    next_ticks(1);
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}
