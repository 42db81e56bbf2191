/* Acts with signals, children and the end of the main thread. */
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
#include <urcu/urcu-bp.h>

#include "awkward.h"

static sigjmp_buf before_events;
static volatile sig_atomic_t alarms;

static void show_fork(void) {
  const pid_t child = fork();
  if (child == 0) {
    mark("child");
    exit(0);
  }
  show_status_of(child);
}

static void fork_twice(void) {
  show_fork();
  wait_for_test();
  show_fork();
  mark("last");
}

static void set_alarm(void (*handler)(int)) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 100}}, NULL);
}

static void jump_out(int signal_number) {
  ++alarms;
  siglongjmp(before_events, signal_number);
}

static void jump_out_of_events(void) {
  sigsetjmp(before_events, 1);
  if (alarms < 30) {
    set_alarm(jump_out);
    for (int n = 0;; n = (n + 1) % 1000) {
      record_noise(n);
    }
  }
  fork_twice();
}

static void jump_from_another_stack(void) {
  /* Above the frames that it interrupts, where a handler's usually is not. */
  char stack[64 << 10];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  jump_out_of_events();
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static void* outlive_main(void* main_thread) {
  pthread_join(*(pthread_t*)main_thread, NULL);
  wait_for_test();
  mark("last");
  /* It is seen only if the last thread's end runs exit, with the program's descriptors. */
  printf("still in a buffer\n");
  return NULL;
}

static void leave_main(void) {
  static pthread_t main_thread;
  pthread_t thread;
  main_thread = pthread_self();
  pthread_create(&thread, NULL, outlive_main, &main_thread);
  pthread_exit(NULL);
}

static void exit_bare(void) {
  wait_for_test();
  mark("last");
  syscall(SYS_exit, 5);
}

static int mark_and_return(void* name) {
  mark(name);
  return 7;
}

static void make_each_kind_of_child(void) {
  enum { kStackSize = 16 << 10 };
  char* stack = mmap(NULL, 2 * kStackSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(stack + kStackSize, kStackSize, PROT_READ | PROT_WRITE);
  char* const top = stack + 2 * kStackSize;
  pid_t child = vfork(); /* NOLINT(bugprone-unsafe-functions) */
  if (child == 0) {
    _exit(mark_and_return("vfork"));
  }
  show_status_of(child);
  mark("parent");
  child = _Fork();
  if (child == 0) {
    _exit(mark_and_return("_Fork"));
  }
  show_status_of(child);
  child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (child == 0) {
    _exit(mark_and_return("syscall"));
  }
  show_status_of(child);
  show_status_of(clone(mark_and_return, top, SIGCHLD, "copy"));
  show_status_of(clone(mark_and_return, top, CLONE_FILES, "files"));
  child = clone(mark_and_return, top, CLONE_VM, "beside");
  mark("parent");
  show_status_of(child);
  wait_for_test();
  mark("last");
}

static void* sleep_for_ever(void* unused) {
  while (pause() < 0) {
  }
  return unused;
}

static void make_children_beside_a_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, sleep_for_ever, NULL);
  make_each_kind_of_child();
}

/* For the one act that needs it, liburcu is preloaded. */
#pragma weak urcu_bp_read_lock
#pragma weak urcu_bp_read_unlock
#pragma weak urcu_bp_synchronize_rcu
#pragma weak urcu_bp_before_fork
#pragma weak urcu_bp_after_fork_parent
#pragma weak urcu_bp_after_fork_child

static void fork_with_liburcu(void) {
  urcu_bp_read_lock();
  mark("in-section");
  urcu_bp_read_unlock();
  urcu_bp_before_fork();
  const pid_t child = fork();
  if (child == 0) {
    urcu_bp_after_fork_child();
    urcu_bp_synchronize_rcu();
    _exit(mark_and_return("child"));
  }
  urcu_bp_after_fork_parent();
  show_status_of(child);
  wait_for_test();
  mark("last");
}

const struct Act task_acts[] = {{"Forks", fork_twice},
                                {"JumpsOutOfEvents", jump_out_of_events},
                                {"JumpsFromAnotherStack", jump_from_another_stack},
                                {"LeavesMain", leave_main},
                                {"ExitsBare", exit_bare},
                                {"MakesEachKindOfChild", make_each_kind_of_child},
                                {"MakesChildrenBesideAThread", make_children_beside_a_thread},
                                {"ForksWithLiburcu", fork_with_liburcu},
                                {NULL, NULL}};
