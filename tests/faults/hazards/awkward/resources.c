/* Acts that lock memory or forbid the cycle counter. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "awkward.h"

static long kib_of(const char* figure) {
  long kib = -1;
  FILE* status = fopen("/proc/self/status", "re");
  need(status != NULL);
  for (char line[256]; fgets(line, sizeof line, status) != NULL;) {
    if (strncmp(line, figure, strlen(figure)) == 0) {
      kib = strtol(line + strlen(figure), NULL, 10);
    }
  }
  fclose(status);
  return kib;
}

static void lock_memory(void) {
  enum { kBlock = 3 << 20 };
  show("lock", mlockall(MCL_CURRENT | MCL_FUTURE));
  show("is locked", kib_of("VmLck:") > 2000);
  wait_for_test();
  mark("last");
  const long before = kib_of("VmLck:");
  show("more", mmap(NULL, kBlock, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
  show("locked too", kib_of("VmLck:") - before >= kBlock >> 10);
}

static void lock_too_much(void) {
  show("more", mmap(NULL, 16 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
  show("lock", mlockall(MCL_CURRENT));
  wait_for_test();
  mark("last");
}

static void forbid_the_cycle_counter(void) {
  need(prctl(PR_SET_TSC, PR_TSC_SIGSEGV, 0, 0, 0) == 0);
  mark("changed");
  show("restart", prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  wait_for_test();
  mark("last");
}

const struct Act resource_acts[] = {{"LocksItsMemory", lock_memory},
                                    {"LocksTooMuch", lock_too_much},
                                    {"ForbidsTheCycleCounter", forbid_the_cycle_counter},
                                    {NULL, NULL}};
