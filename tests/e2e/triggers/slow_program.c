/* Makes 200 fast spans of the kind that its first word names, and then the slow ones that the
 * other words ask for. */
#define _GNU_SOURCE
#include <pthread.h>
#include <ringtail/ringtail.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kFast = 200, kStalled = 17, kSlowUs = 600000 };

static int is_scoped;
static pthread_barrier_t stall;

static void handle(const char* url, void (*work)(void)) {
  if (is_scoped) {
    RINGTAIL_SPAN(web, scoped, (id, 7), (url, url));
    work();
  } else {
    const uint64_t id = ringtail_id_new();
    RINGTAIL_BEGIN(web, request, id, (url, url));
    work();
    RINGTAIL_END(web, request, id, (status, 200));
  }
}

static void nothing(void) {}
static void dawdle(void) { usleep(kSlowUs); }

static void wait_for_stall(void) {
  pthread_barrier_wait(&stall);
  pthread_barrier_wait(&stall);
}

static void* be_stalled(void* unused) {
  handle("/stalled", wait_for_stall);
  return unused;
}

static void stall_many(void) {
  pthread_t threads[kStalled];
  pthread_barrier_init(&stall, NULL, kStalled + 1);
  for (int index = 0; index < kStalled; ++index) {
    pthread_create(&threads[index], NULL, be_stalled, NULL);
  }
  pthread_barrier_wait(&stall);
  dawdle();
  pthread_barrier_wait(&stall);
  for (int index = 0; index < kStalled; ++index) {
    pthread_join(threads[index], NULL);
  }
}

/* Id 5 is this process's own, so the child's end does not end it. */
static void end_in_child(void) {
  const uint64_t id = ringtail_id_new();
  RINGTAIL_BEGIN(web, request, id, (url, "/handed"));
  RINGTAIL_BEGIN(web, request, 5, (url, "/never"));
  if (fork() == 0) {
    dawdle();
    RINGTAIL_END(web, request, 5, (status, 500));
    RINGTAIL_END(web, request, id, (status, 202));
    _exit(0);
  }
  wait(NULL);
}

int main(int count, char** words) {
  is_scoped = count > 1 && strcmp(words[1], "scoped") == 0;
  for (int index = 0; index < kFast; ++index) {
    handle("/fast", nothing);
  }
  for (int index = 2; index < count; ++index) {
    if (strcmp(words[index], "stall") == 0) {
      stall_many();
    } else if (strcmp(words[index], "fork") == 0) {
      end_in_child();
    } else if (strcmp(words[index], "pause") == 0) {
      dawdle();
    } else {
      handle(words[index], dawdle);
    }
  }
  return 0;
}
