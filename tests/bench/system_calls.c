/* Reads and writes one byte as often as its argument says, and prints nanoseconds for each call. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char** argv) {
  const long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
  const int from = open("/dev/zero", O_RDONLY);
  const int to = open("/dev/null", O_WRONLY);
  const double start = nanoseconds();
  for (long made = 0; made < calls; made += 2) {
    char byte = 0;
    if (read(from, &byte, 1) != 1 || write(to, &byte, 1) != 1) {
      return 1;
    }
  }
  printf("%f\n", (nanoseconds() - start) / (double)calls);
  return 0;
}
