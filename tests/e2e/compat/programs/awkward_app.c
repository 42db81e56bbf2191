// A program for LTTng's own headers. Its argument names what it does.

#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define LTTNG_UST_TRACEPOINT_DEFINE
#include "awkward_provider.h"

static void tick(int n) { lttng_ust_tracepoint(awkward, tick, n); }

static int nothing(void) { return 0; }

static void on_signal(int number) {
  lttng_ust_tracepoint(awkward, texts, number == SIGUSR1 ? "inner" : "", nothing);
}

static int interrupt(void) { return raise(SIGUSR1); }

static int stage(void) {
  static char large[100000];
  signal(SIGUSR1, on_signal);
  errno = EPIPE;
  lttng_ust_tracepoint(awkward, texts, "outer", interrupt);
  memset(large, 'x', sizeof large - 1);
  lttng_ust_tracepoint(awkward, texts, large, interrupt);
  lttng_ust_tracepoint(awkward, texts, large + 80000, nothing);
  lttng_ust_tracepoint(awkward, bytes, "abc", (size_t)1 << 31);
  struct rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max});
  lttng_ust_tracepoint(awkward, texts, large, nothing);
  setrlimit(RLIMIT_AS, &limit);
  tick(5);
  return errno != EPIPE;
}

static sem_t is_inside;
static atomic_int has_left;

static int linger(void) {
  sem_post(&is_inside);
  usleep(100000);
  has_left = 1;
  return 0;
}

static void* record_slowly(void* unused) {
  lttng_ust_tracepoint(awkward, texts, "slow", linger);
  return unused;
}

// Unloads the provider while a thread is in its probe, as does a child that lacks the thread.
static int unload(void) {
  sem_init(&is_inside, 0, 0);
  for (int round = 0; round < 2; ++round) {
    void* provider = dlopen("./probes.so", RTLD_NOW);
    pthread_t thread;
    int status = 1;
    has_left = 0;
    tick(round);
    pthread_create(&thread, NULL, record_slowly, NULL);
    sem_wait(&is_inside);
    if (fork() == 0) {
      tick(10 + round);
      _exit(dlclose(provider));
    }
    if (dlclose(provider) != 0 || !has_left || lttng_ust_tracepoint_enabled(awkward, tick)) {
      return 1;
    }
    tick(-1);
    if (pthread_join(thread, NULL) != 0 || wait(&status) < 0 || status != 0) {
      return 1;
    }
  }
  return 0;
}

static int become_daemon(void) {
  tick(1);
  if (daemon(0, 0) != 0) {
    return 1;
  }
  closefrom(3);
  tick(2);
  return 0;
}

// Answers each line with whether the event is enabled.
static int serve(void) {
  char line[16];
  for (int n = 0; fgets(line, sizeof line, stdin) != NULL; ++n) {
    tick(n);
    printf("%d\n", lttng_ust_tracepoint_enabled(awkward, tick) != 0);
    fflush(stdout);
  }
  return 0;
}

static void add_up(void* sum, int n) { *(int*)sum += n; }

static int call_back(void) {
  int sum = 0;
  lttng_ust_tracepoint_provider_register("awkward", "tick", (void (*)(void))add_up, &sum, "int, n");
  tick(3);
  lttng_ust_tracepoint_provider_unregister("awkward", "tick", (void (*)(void))add_up, &sum);
  tick(4);
  return sum != 3;
}

int main(int count, char** arguments) {
  const struct {
    const char* name;
    int (*run)(void);
  } ways[] = {{"stage", stage},
              {"unload", unload},
              {"daemon", become_daemon},
              {"serve", serve},
              {"callback", call_back}};
  for (size_t i = 0; count > 1 && i < sizeof ways / sizeof *ways; ++i) {
    if (strcmp(arguments[1], ways[i].name) == 0) {
      return ways[i].run();
    }
  }
  tick(0);
  return count > 1 ? execvp(arguments[1], arguments + 1) : 0;
}
