/* Serves a request for each line of its input, and answers with "ok":
 *   open ID     begins one, with a traceparent
 *   finish ID   works on it in another thread, and ends it
 *   name TEXT   renames the thread, and records a counter */
#include <pthread.h>
#include <ringtail/ringtail.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

RINGTAIL_LABELS(statuses, RINGTAIL_LABEL("ok", 200));

static void* work(void* id) {
  const int rows[] = {3, -4};
  RINGTAIL_WORK_FOR(*(uint64_t*)id);
  RINGTAIL_SPAN(db, query, (table, "caf\xc3\xa9\xff"), (rows, RINGTAIL_SEQUENCE(rows, 2)),
                (none, RINGTAIL_SEQUENCE(rows, 0)), (big, UINT64_MAX), (cost, 0.5));
  RINGTAIL_EVENT(db, hit, (page, 0));
  return NULL;
}

int main(void) {
  char line[128];
  for (int count = 1; fgets(line, sizeof line, stdin) != NULL; ++count) {
    line[strcspn(line, "\n")] = '\0';
    const char* argument = line + strcspn(line, " ");
    uint64_t id = strtoull(argument, NULL, 10);
    pthread_t worker;
    if (strncmp(line, "open ", 5) == 0) {
      RINGTAIL_BEGIN(web, request, id, (url, "/a"),
                     (traceparent, "00-0123456789abcdef0123456789abcdef-00000000000000aa-01"));
    } else if (strncmp(line, "finish ", 7) == 0 && pthread_create(&worker, NULL, work, &id) == 0) {
      pthread_join(worker, NULL);
      RINGTAIL_END(web, request, id, (url, "/b"), (status, RINGTAIL_ENUM(statuses, 200)));
    } else if (strncmp(line, "name ", 5) == 0) {
      prctl(PR_SET_NAME, argument + 1);
      RINGTAIL_COUNTER(web, lines, count);
    }
    puts("ok");
    fflush(stdout);
  }
  return 0;
}
