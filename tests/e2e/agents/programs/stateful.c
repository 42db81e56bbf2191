/* Has a state callback, and obeys one command a line, answering each with "done". */

#include <dlfcn.h>
#include <ringtail/ringtail.h>
#include <ringtail/state.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int stock = 7;

static void describe_stock(void* data) {
  const int count = atomic_load((atomic_int*)data);
  RINGTAIL_EVENT(shop, stock, (count, count));
}

__attribute__((noinline)) static void sell(void) {
  --stock;
  RINGTAIL_EVENT(shop, sale);
}

__attribute__((noinline)) static void work_in_child(void) { RINGTAIL_EVENT(shop, child); }

static int obey(const char* command) {
  if (strcmp(command, "sell") == 0) {
    sell();
  } else if (strcmp(command, "remove") == 0) {
    return ringtail_state_remove(describe_stock, &stock);
  } else if (strcmp(command, "fork") == 0) {
    if (fork() == 0) {
      work_in_child();
      _exit(0);
    }
    return wait(NULL) < 0;
  } else if (strncmp(command, "cd ", 3) == 0) {
    return chdir(command + 3);
  } else if (strncmp(command, "hold ", 5) == 0) {
    return dlopen(command + 5, RTLD_NOW) == NULL;
  } else {
    void* plugin = dlopen(command, RTLD_NOW);
    int (*answer)(void) = NULL;
    *(void**)&answer = plugin != NULL ? dlsym(plugin, "plugin_answer") : NULL;
    return answer == NULL || answer() != 42 || dlclose(plugin) != 0;
  }
  return 0;
}

int main(int argc, char** argv) {
  int failed = ringtail_state_add(describe_stock, &stock);
  for (int i = 1; i < argc; ++i) {
    failed |= obey(argv[i]);
  }
  for (char line[4096]; argc == 1 && fgets(line, sizeof line, stdin) != NULL;) {
    line[strcspn(line, "\n")] = '\0';
    failed |= obey(line);
    puts("done");
    fflush(stdout);
  }
  return failed != 0;
}
