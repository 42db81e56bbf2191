// usage: read_steps STEP... Takes the steps in turn; those after "exec" are a new program's.

#include <ringtail/ringtail.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void* volatile block;

static void record_odd_names(void) {
  RINGTAIL_EVENT(step, names, (é, 1), (ü, 2), (_id, 3), (id, 4), (_struct, 5), (struct, 6),
                 (Bool, 7));
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const char* step = argv[i];
    if (strcmp(step, "begin") == 0) {
      RINGTAIL_EVENT(step, job_begin, (place, i));
    } else if (strcmp(step, "end") == 0) {
      RINGTAIL_EVENT(step, job_end, (place, i));
    } else if (strcmp(step, "names") == 0) {
      record_odd_names();
    } else if (strcmp(step, "allocate") == 0) {
      block = malloc(100 << 20);
    } else if (strcmp(step, "free") == 0) {
      free(block);
    } else if (strcmp(step, "wait") == 0) {
      puts("waiting");
      fflush(stdout);
      getchar();
    } else if (strcmp(step, "fork") == 0 && fork() != 0) {
      wait(NULL);
      return 0;
    } else if (strcmp(step, "exec") == 0) {
      argv[i] = argv[0];
      execv(argv[0], argv + i);
      return 1;
    }
  }
  return 0;
}
