/* Prints "ready", then the number and any value of each signal that it gets, until SIGRTMAX - 1. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  (void)argv;
  if (argc > 1) {
    setpgid(0, 0);
  }
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  setlinebuf(stdout);
  puts("ready");
  for (siginfo_t signal = {0}; signal.si_signo != SIGRTMAX - 1;) {
    if (sigwaitinfo(&all, &signal) > 0) {
      printf("%d", signal.si_signo);
      printf(signal.si_code == SI_QUEUE ? " %d\n" : "\n", signal.si_value.sival_int);
    }
  }
  return 0;
}
