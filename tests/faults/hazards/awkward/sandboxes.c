/* Acts that put the program under seccomp. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "awkward.h"

/* `calls` ends with -1. They get the action `listed`, and all others `rest`. */
static long install(const int* calls, unsigned listed, unsigned rest, unsigned flags) {
  struct sock_filter code[32] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
  unsigned short size = 1;
  for (; *calls >= 0; ++calls) {
    code[size++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)*calls, 0, 1);
    code[size++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, listed);
  }
  code[size++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, rest);
  need(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &(struct sock_fprog){size, code});
}

/* With enough events to fill a sub-buffer, which would wake the daemon. */
static void finish_sandboxed(void) {
  for (int n = 0; n < 5000; ++n) {
    record_noise(n);
  }
  mark_again("changed");
  wait_for_test();
  mark_again("last");
}

static void fork_and_wait(void) {
  const pid_t child = fork();
  if (child == 0) {
    mark("child");
    _exit(0);
  }
  show_status_of(child);
}

static void refuse_membarrier(void) {
  show("filter", install((int[]){SYS_membarrier, -1}, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW,
                         SECCOMP_FILTER_FLAG_TSYNC));
  finish_sandboxed();
  fork_and_wait();
}

static void forbid_what_nobody_needs(void) {
  show("filter", install((int[]){SYS_ptrace, -1}, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW, 0));
  show("alike", threads_are_alike());
  finish_sandboxed();
}

static void fail_to_install(void) {
  show("filter", install((int[]){-1}, 0, SECCOMP_RET_KILL_PROCESS, ~0U));
  finish_sandboxed();
}

static void forbid_sockets(void) {
  show("filter", install((int[]){SYS_socket, SYS_recvmsg, SYS_membarrier, SYS_getresuid, -1},
                         SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW, SECCOMP_FILTER_FLAG_TSYNC));
  show("group", setgid(getgid()));
  fork_and_wait();
  finish_sandboxed();
}

static void allow_only_input_and_output(void) {
  show("filter", install((int[]){SYS_read, SYS_write, SYS_exit_group, SYS_clock_gettime, -1},
                         SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS, 0));
  finish_sandboxed();
}

static void enter_strict_mode(void) {
  need(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT, 0, 0, 0) == 0);
  finish_sandboxed();
  syscall(SYS_exit, 3);
}

static void be_killed_by_own_filter(void) {
  show("filter", install((int[]){SYS_ptrace, -1}, SECCOMP_RET_KILL_THREAD, SECCOMP_RET_ALLOW, 0));
  finish_sandboxed();
  syscall(SYS_ptrace, -1, 0, 0, 0);
}

const struct Act sandbox_acts[] = {{"RefusesMembarrier", refuse_membarrier},
                                   {"ForbidsWhatNobodyNeeds", forbid_what_nobody_needs},
                                   {"FailsToInstallAFilter", fail_to_install},
                                   {"ForbidsSockets", forbid_sockets},
                                   {"AllowsOnlyInputAndOutput", allow_only_input_and_output},
                                   {"EntersStrictMode", enter_strict_mode},
                                   {"IsKilledByItsFilter", be_killed_by_own_filter},
                                   {NULL, NULL}};
