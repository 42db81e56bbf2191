/* Preloaded into the daemon, it refuses what Linux refuses before 6.12: inherited perf events whose
 * samples read a counter. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) long syscall(long number, ...) {
  long words[6];
  va_list arguments;
  va_start(arguments, number);
  for (int i = 0; i < 6; ++i) {
    words[i] = va_arg(arguments, long);
  }
  va_end(arguments);
  const struct perf_event_attr* event = (const struct perf_event_attr*)words[0];
  if (number == SYS_perf_event_open && event->inherit && (event->sample_type & PERF_SAMPLE_READ)) {
    errno = EINVAL;
    return -1;
  }
  long (*next)(long, ...) = NULL;
  *(void**)&next = dlsym(RTLD_NEXT, "syscall");
  return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
