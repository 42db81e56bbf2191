/* count_steps COMMAND...: prints to standard error how many instructions the command's main thread
 * runs between each pair of SIGUSR1 that it raises.
 *
 * It single-steps, so it needs no hardware counter, and unlike valgrind it runs the path that uses
 * rseq. A step would abort a restartable sequence, so each is hidden from the kernel. That is safe
 * while no other thread writes to the same ring. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { get_rseq_configuration = 0x420f, descriptor_offset = 8 };

static void hide_sequence(pid_t child) {
  struct {
    uint64_t area;
    uint32_t rest[4];
  } rseq = {0, {0}};
  if (ptrace((enum __ptrace_request)get_rseq_configuration, child, sizeof rseq, &rseq) > 0 &&
      rseq.area != 0) {
    ptrace(PTRACE_POKEDATA, child, rseq.area + descriptor_offset, NULL);
  }
}

int main(int argc, char** argv) {
  const pid_t child = argc > 1 ? fork() : -1;
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0) {
      execvp(argv[1], argv + 1);
    }
    perror("count_steps");
    _exit(1);
  }
  int counting = 0;
  long steps = 0;
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
    long passed_on = WSTOPSIG(status);
    if (passed_on == SIGTRAP) {
      ++steps;
      passed_on = 0;
    } else if (passed_on == SIGUSR1) {
      if (counting) {
        fprintf(stderr, "%ld\n", steps);
      }
      counting = !counting;
      steps = 0;
      passed_on = 0;
    }
    hide_sequence(child);
    ptrace(counting ? PTRACE_SINGLESTEP : PTRACE_CONT, child, NULL, passed_on);
  }
  return child > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
