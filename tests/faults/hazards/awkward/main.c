#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "awkward.h"

enum { kTruthSize = 160 };
static _Thread_local char last_truth[kTruthSize];

static void print(const char* text) {
  if (write(STDOUT_FILENO, text, strlen(text)) < 0) {
    abort();
  }
}

void show(const char* what, long value) {
  char line[128];
  snprintf(line, sizeof line, value < 0 ? "%s: errno %ld\n" : "%s: %ld\n", what,
           value < 0 ? errno : value);
  print(line);
}

void need(bool condition) {
  if (!condition) {
    perror("not permitted");
    _exit(77);
  }
}

void mark(const char* name) {
  char truth[kTruthSize];
  char procname[17] = "";
  struct stat host = {0};
  prctl(PR_GET_NAME, procname);
  stat("/proc/thread-self/ns/uts", &host);
  snprintf(truth, sizeof truth,
           "vpid = %d, vtid = %d, procname = %s, vuid = %u, vegid = %u, uts_ns = %lu", getpid(),
           gettid(), procname, getuid(), getegid(), host.st_ino);
  memcpy(last_truth, truth, sizeof truth);
  record_mark(name, truth);
}

void mark_again(const char* name) { record_mark(name, last_truth); }

void wait_for_test(void) {
  print("ready\n");
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n';) {
  }
}

enum { kDescriptionSize = 2048 };

static void describe_thread(const char* directory, char* description) {
  static const char* const leads[] = {"Uid", "Gid", "Groups", "Cap", "NoNewPrivs", "Seccomp"};
  static const char* const kinds[] = {"mnt", "net", "user", "uts", "time"};
  FILE* out = fmemopen(description, kDescriptionSize, "w");
  char line[256];
  snprintf(line, sizeof line, "%s/status", directory);
  FILE* status = fopen(line, "re");
  need(status != NULL);
  while (fgets(line, sizeof line, status) != NULL) {
    for (size_t i = 0; i < sizeof leads / sizeof *leads; ++i) {
      fputs(strncmp(line, leads[i], strlen(leads[i])) == 0 ? line : "", out);
    }
  }
  fclose(status);
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; ++i) {
    struct stat facts = {0};
    snprintf(line, sizeof line, "%s/ns/%s", directory, kinds[i]);
    stat(line, &facts);
    fprintf(out, "%lu ", facts.st_ino);
  }
  fclose(out);
}

bool threads_are_alike(void) {
  char own[kDescriptionSize];
  char other[kDescriptionSize];
  bool are_alike = true;
  glob_t threads;
  need(glob("/proc/self/task/*", 0, NULL, &threads) == 0);
  describe_thread("/proc/thread-self", own);
  for (size_t i = 0; i < threads.gl_pathc; ++i) {
    describe_thread(threads.gl_pathv[i], other);
    are_alike = are_alike && strcmp(own, other) == 0;
  }
  globfree(&threads);
  return are_alike;
}

void show_status_of(pid_t child) {
  int status = 0;
  show("child", waitpid(child, &status, __WALL) == child ? status : -1);
}

int main(int argc, char** argv) {
  const struct Act* const lists[] = {rights_acts, sandbox_acts, task_acts, resource_acts};
  for (size_t i = 0; i < sizeof lists / sizeof lists[0] && argc == 2; ++i) {
    for (const struct Act* act = lists[i]; act->name != NULL; ++act) {
      if (strcmp(act->name, argv[1]) == 0) {
        mark("first");
        act->run();
        return 0;
      }
    }
  }
  return 2;
}
