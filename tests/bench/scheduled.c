// scheduled compute|calls|one-cpu|two-cpus COUNT: prints the nanoseconds that each turn takes. In
// the last two, a turn is a byte sent to another thread and back.

#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static long turns;
static int there[2];
static int back[2];
static volatile unsigned long sink;

/// Under a stack of some 20 frames and 10 KiB, as in a real program.
// NOLINTNEXTLINE(misc-no-recursion): the frames are the point.
__attribute__((noinline)) static void call_deep(int depth, void (*work)(void)) {
  volatile char frame[512];
  frame[0] = 1;
  depth == 0 ? work() : call_deep(depth - 1, work);
  sink += (unsigned long)frame[0];
}

static void compute(void) {
  unsigned long value = 1;
  for (long turn = 0; turn < turns; ++turn) {
    value ^= value << 13;
    value ^= value >> 7;
    value ^= value << 17;
  }
  sink = value;
}

static void make_calls(void) {
  for (long turn = 0; turn < turns; ++turn) {
    sink += (unsigned long)getppid();
  }
}

static void ask(void) {
  char byte = 0;
  for (long turn = 0; turn < turns; ++turn) {
    if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1) {
      abort();
    }
  }
}

static void answer(void) {
  for (char byte = 0; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;) {
  }
}

static void* run_answerer(void* unused) {
  call_deep(20, answer);
  return unused;
}

/// Keeps the calling thread, and those that it then starts, on one of the allowed CPUs.
static void keep_to(const cpu_set_t* allowed, int skipped) {
  for (int cpu = CPU_SETSIZE - 1; cpu >= 0; --cpu) {
    if (CPU_ISSET(cpu, allowed) && skipped-- == 0) {
      cpu_set_t one;
      CPU_ZERO(&one);
      CPU_SET(cpu, &one);
      sched_setaffinity(0, sizeof one, &one);
    }
  }
}

int main(int argc, char** argv) {
  cpu_set_t allowed;
  if (argc != 3 || pipe(there) != 0 || pipe(back) != 0 ||
      sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return 2;
  }
  turns = strtol(argv[2], NULL, 10);
  void (*work)(void) = strcmp(argv[1], "compute") == 0 ? compute
                       : strcmp(argv[1], "calls") == 0 ? make_calls
                                                       : ask;
  if (work == ask) {
    pthread_t answerer;
    keep_to(&allowed, 0);
    pthread_create(&answerer, NULL, run_answerer, NULL);
    keep_to(&allowed, strcmp(argv[1], "two-cpus") == 0 ? 1 : 0);
  }
  struct timespec begin;
  struct timespec end;
  clock_gettime(CLOCK_MONOTONIC, &begin);
  call_deep(20, work);
  clock_gettime(CLOCK_MONOTONIC, &end);
  printf("%f\n",
         ((double)(end.tv_sec - begin.tv_sec) * 1e9 + (double)(end.tv_nsec - begin.tv_nsec)) /
             (double)turns);
  return 0;
}
