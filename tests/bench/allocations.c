/* Prints the nanoseconds of a malloc and its free, or of a lock and its unlock, DEPTH calls below
 * main: allocations malloc|lock DEPTH COUNT. */

#define _POSIX_C_SOURCE 200809L

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void* volatile block;
static volatile long returns;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

__attribute__((noinline)) static void repeat(int allocates, long depth, long count) {
  if (depth > 1) {
    repeat(allocates, depth - 1, count);
    ++returns;
    return;
  }
  for (long index = 0; index < count; ++index) {
    if (allocates) {
      block = malloc(64);
      free(block);
    } else {
      pthread_mutex_lock(&mutex);
      pthread_mutex_unlock(&mutex);
    }
  }
}

int main(int count, char** arguments) {
  if (count != 4) {
    return 2;
  }
  const long repeats = strtol(arguments[3], NULL, 10);
  const double began = now();
  repeat(strcmp(arguments[1], "malloc") == 0, strtol(arguments[2], NULL, 10), repeats);
  printf("%f\n", (now() - began) / (double)repeats);
  return 0;
}
