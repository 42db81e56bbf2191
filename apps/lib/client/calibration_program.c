/* The program that `calibrate` times. It prints the number of enabled events, the nanoseconds of
 * an enabled event, of a disabled one and of the clock, and the clock's name. */
#include <ringtail/ringtail.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kRounds = 21, kCallsInRound = 50000 };

static uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void enabled_events(void) {
  for (int i = 0; i < kCallsInRound; ++i) {
    RINGTAIL_EVENT(calibrate, enabled, (a, i), (b, (int64_t)i * 3));
  }
}

static void disabled_events(void) {
  for (int i = 0; i < kCallsInRound; ++i) {
    RINGTAIL_EVENT(calibrate, disabled, (a, i), (b, (int64_t)i * 3));
  }
}

static void monotonic_readings(void) {
  for (int i = 0; i < kCallsInRound; ++i) {
    nanoseconds();
  }
}

static int by_value(const void* first, const void* second) {
  const uint64_t a = *(const uint64_t*)first;
  const uint64_t b = *(const uint64_t*)second;
  return (a > b) - (a < b);
}

/* The median leaves out rounds that were preempted or that met cold pages. */
static double cost_of(void (*round)(void)) {
  uint64_t times[kRounds];
  for (int i = 0; i < kRounds; ++i) {
    const uint64_t begin = nanoseconds();
    round();
    times[i] = nanoseconds() - begin;
  }
  qsort(times, kRounds, sizeof times[0], by_value);
  const uint64_t median = times[kRounds / 2];
  return (double)median / kCallsInRound;
}

#ifdef __x86_64__
static void tsc_readings(void) {
  for (int i = 0; i < kCallsInRound; ++i) {
    __asm__ volatile("rdtsc" ::: "rax", "rdx");
  }
}

/* Events use the TSC where the kernel does. */
static int kernel_uses_tsc(void) {
  char name[16] = "";
  FILE* file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
  if (file == NULL) {
    return 0;
  }
  const int uses_tsc = fgets(name, sizeof name, file) != NULL && strcmp(name, "tsc\n") == 0;
  fclose(file);
  return uses_tsc;
}
#endif

int main(void) {
  void (*clock_readings)(void) = monotonic_readings;
#ifdef __x86_64__
  if (kernel_uses_tsc()) {
    clock_readings = tsc_readings;
  }
#endif
  const double enabled = cost_of(enabled_events);
  const double disabled = cost_of(disabled_events);
  printf("%d %.2f %.2f %.2f %s\n", kRounds * kCallsInRound, enabled, disabled,
         cost_of(clock_readings), clock_readings == monotonic_readings ? "monotonic" : "tsc");
  return 0;
}
