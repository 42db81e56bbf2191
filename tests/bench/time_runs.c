/* time_runs COUNT PROGRAM...: runs the programs in turn COUNT times, and prints a line of their
 * milliseconds from spawn to exit for each turn. */
#define _GNU_SOURCE
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "methods.h"

int main(int argc, char** argv) {
  for (int turns = argc > 2 ? atoi(argv[1]) : 0; turns > 0; --turns) {
    for (int i = 2; i < argc; ++i) {
      char* command[] = {argv[i], NULL};
      pid_t child = 0;
      int status = 0;
      const double start = now_ns();
      if (posix_spawn(&child, argv[i], NULL, NULL, command, environ) != 0 ||
          waitpid(child, &status, 0) != child || status != 0) {
        fprintf(stderr, "time_runs: %s failed\n", argv[i]);
        return 1;
      }
      printf("%.4f%c", (now_ns() - start) / 1e6, i + 1 < argc ? ' ' : '\n');
      /* The daemon is still seeing the program off. */
      usleep(10000);
    }
  }
  return 0;
}
