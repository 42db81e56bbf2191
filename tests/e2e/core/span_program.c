/* Spans from several threads, one that outlasts a session's start, and ids. */
#define _GNU_SOURCE
#include <inttypes.h>
#include <pthread.h>
#include <ringtail/ringtail.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kThreads = 3, kSpans = 2000 };

static void* make_spans(void* unused) {
  for (int n = 0; n < kSpans; ++n) {
    RINGTAIL_SPAN(span, outer, (n, n), (text, "some text"));
    RINGTAIL_SPAN(span, inner);
  }
  return unused;
}

static void wait_for_line(void) {
  puts("ready");
  fflush(stdout);
  getchar();
}

static void print_id(void) {
  printf("%" PRIx64 "\n", ringtail_id_new());
  fflush(stdout);
}

int main(int count, char** words) {
  const char* act = count > 1 ? words[1] : "";
  if (strcmp(act, "threads") == 0) {
    pthread_t threads[kThreads];
    for (int index = 0; index < kThreads; ++index) {
      pthread_create(&threads[index], NULL, make_spans, NULL);
    }
    for (int index = 0; index < kThreads; ++index) {
      pthread_join(threads[index], NULL);
    }
  } else if (strcmp(act, "sleeps") == 0) {
    for (int n = 0; n < 3; ++n) {
      RINGTAIL_SPAN(span, sleep, (n, n));
      if (n == 1) {
        usleep(1100000);
      }
    }
  } else if (strcmp(act, "waits") == 0) {
    for (int n = 0; n < 2; ++n) {
      RINGTAIL_SPAN(span, wait, (n, n));
      wait_for_line();
    }
  } else if (strcmp(act, "ids") == 0) {
    print_id();
    for (int bare = 0; bare < 2; ++bare) {
      if ((bare ? _Fork() : fork()) == 0) {
        print_id();
        _exit(0);
      }
      wait(NULL);
    }
    print_id();
  } else {
    for (int index = 1; index < count; ++index) {
      char header[RINGTAIL_TRACEPARENT_SIZE];
      const uint64_t id = ringtail_id_from_traceparent(words[index]);
      ringtail_id_to_traceparent(id, header);
      printf("%" PRIx64 " %" PRIx64 "\n", id, ringtail_id_from_traceparent(header));
    }
  }
  return 0;
}
