/* core_program flood WRITER THREADS EVENTS | gaps MICROSECONDS... | lines | types | exec PROGRAM */
#define _GNU_SOURCE
#include <pthread.h>
#include <ringtail/context.h>
#include <ringtail/ringtail.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static uint32_t events_per_thread;

static void* flood_thread(void* argument) {
  const uint8_t writer = (uint8_t)(uintptr_t)argument;
  for (uint32_t n = 0; n < events_per_thread; ++n) {
    RINGTAIL_EVENT(core, flood, (w, writer), (n, n), (check, (n * 2654435761U) ^ writer));
  }
  return NULL;
}

static void flood(int first_writer, int count) {
  pthread_t threads[64];
  for (int i = 0; i < count; ++i) {
    pthread_create(&threads[i], NULL, flood_thread, (void*)(uintptr_t)(first_writer + i));
  }
  for (int i = 0; i < count; ++i) {
    pthread_join(threads[i], NULL);
  }
}

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* After each gap, records events and prints the clock on either side of each. */
static void gaps(char** microseconds) {
  for (; *microseconds != NULL; ++microseconds) {
    const long gap = atol(*microseconds);
    nanosleep(&(struct timespec){gap / 1000000, gap % 1000000 * 1000}, NULL);
    for (int i = 0; i < 200; ++i) {
      const unsigned long long before = now_ns();
      RINGTAIL_EVENT(core, tick, (i, i));
      const unsigned long long after = now_ns();
      printf("%llu %llu\n", before, after);
    }
  }
}

static void supply(void* data, const char* name, struct ringtail_value* value) {
  if (strcmp(name, "signed") == 0) {
    *value = (struct ringtail_value){RINGTAIL_VALUE_SIGNED, {.signed_integer = -5}};
  } else if (strcmp(name, "unsigned") == 0) {
    *value = (struct ringtail_value){RINGTAIL_VALUE_UNSIGNED, {.unsigned_integer = UINT64_MAX}};
  } else if (strcmp(name, "float") == 0) {
    *value = (struct ringtail_value){RINGTAIL_VALUE_FLOAT, {.floating = 2.5}};
  } else if (strcmp(name, "line") == 0) {
    *value = (struct ringtail_value){RINGTAIL_VALUE_STRING, {.string = data}};
  }
}

/* Records each line of input, and answers it. "add" and "remove" also change the provider,
 * and "begin" and "end" make a span. */
static void lines(void) {
  static char line[4096];
  int status = 0;
  do {
    printf("%d\n", status);
    fflush(stdout);
    if (scanf("%4095s", line) != 1) {
      return;
    }
    status = strcmp(line, "add") == 0      ? ringtail_context_add("core", supply, line)
             : strcmp(line, "remove") == 0 ? ringtail_context_remove("core")
                                           : 0;
    if (strcmp(line, "begin") == 0) {
      RINGTAIL_EVENT(job, work_begin);
    } else if (strcmp(line, "end") == 0) {
      RINGTAIL_EVENT(job, work_end);
    }
    RINGTAIL_EVENT(core, line, (length, (int)strlen(line)));
  } while (1);
}

#define FOUR(prefix)                              \
  RINGTAIL_EVENT(types, prefix##0, (n, count++)); \
  RINGTAIL_EVENT(types, prefix##1, (n, count++)); \
  RINGTAIL_EVENT(types, prefix##2, (n, count++)); \
  RINGTAIL_EVENT(types, prefix##3, (n, count++))

/* More types than a compact header has ids for. */
static void types(void) {
  int count = 0;
  FOUR(a);
  FOUR(b);
  FOUR(c);
  FOUR(d);
  FOUR(e);
  FOUR(f);
  FOUR(g);
  FOUR(h);
  FOUR(i);
}

int main(int argc, char** argv) {
  if (argc == 5 && strcmp(argv[1], "flood") == 0) {
    events_per_thread = (uint32_t)atol(argv[4]);
    flood(atoi(argv[2]), atoi(argv[3]));
  } else if (argc > 2 && strcmp(argv[1], "gaps") == 0) {
    gaps(argv + 2);
  } else if (argc == 2 && strcmp(argv[1], "lines") == 0) {
    lines();
  } else if (argc == 2 && strcmp(argv[1], "types") == 0) {
    types();
  } else if (argc == 3 && strcmp(argv[1], "exec") == 0) {
    RINGTAIL_EVENT(core, exec);
    return execvp(argv[2], argv + 2);
  } else {
    return 2;
  }
  return 0;
}
