/* A program that stays registered until its input ends. It prints its pid when it has started, and
 * again after the one event that it records for each SIGUSR1. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#ifdef WITH_PROVIDER
#include "provider.h"
#define INTEGERS(a, b) tracepoint(bench, integers, a, b)
#else
#include <ringtail/ringtail.h>
#define INTEGERS(a, b) RINGTAIL_EVENT(bench, integers, (id, a), (value, b))
#endif

static char line[16];
static size_t line_length;

static void report(void) {
  if (write(STDOUT_FILENO, line, line_length) < 0) {
    _exit(1);
  }
}

static void record(int signal) {
  INTEGERS(signal, (int64_t)getpid());
  report();
}

int main(void) {
  line_length = (size_t)snprintf(line, sizeof line, "%d\n", getpid());
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = record, .sa_flags = SA_RESTART}, NULL);
  report();
  while (getchar() != EOF) {
  }
  return 0;
}
