/* Makes as many requests to a child through pipes as its argument says, each in a span. */
#define _POSIX_C_SOURCE 200809L
#include <ringtail/ringtail.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const long requests = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
  int questions[2];
  int answers[2];
  char byte = 0;
  if (pipe(questions) != 0 || pipe(answers) != 0) {
    return 1;
  }
  if (fork() == 0) {
    close(questions[1]);
    while (read(questions[0], &byte, 1) == 1 && write(answers[1], &byte, 1) == 1) {
    }
    return 0;
  }
  for (long id = 0; id < requests; ++id) {
    RINGTAIL_SPAN(bench, request, (id, id));
    if (write(questions[1], &byte, 1) != 1 || read(answers[0], &byte, 1) != 1) {
      return 1;
    }
  }
  close(questions[1]);
  return wait(NULL) > 0 ? 0 : 1;
}
