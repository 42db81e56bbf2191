// Hands each request to another thread, and then to another process, which ends it.

#include <pthread.h>
#include <ringtail/ringtail.h>
#include <sys/wait.h>
#include <unistd.h>

static void* work(void* id) {
  RINGTAIL_WORK_FOR(*(uint64_t*)id);
  RINGTAIL_SPAN(web, parse);
  return NULL;
}

int main(void) {
  for (int n = 0; n < 4; ++n) {
    uint64_t id = ringtail_id_new();
    RINGTAIL_BEGIN(web, request, id, (url, n == 0 ? "/first" : "/later"));
    RINGTAIL_COUNTER(web, served, n);
    pthread_t worker;
    pthread_create(&worker, NULL, work, &id);
    pthread_join(worker, NULL);
    if (fork() == 0) {
      work(&id);
      RINGTAIL_END(web, request, id, (status, 200));
      return 0;
    }
    wait(NULL);
  }
  return 0;
}
