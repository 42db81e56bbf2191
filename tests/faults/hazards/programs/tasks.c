/* Steps in which threads, processes and plugins come and go. */
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <ringtail/state.h>
#include <semaphore.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "steps.h"

enum { kMostPlugins = 8 };

typedef void (*PluginEntry)(int n);

static int task_ticks;
static pthread_barrier_t all_recorded;
static sem_t has_recorded;
static pthread_t main_thread;
static void* plugins[kMostPlugins];
static int plugin_count;
static int plugin_calls;

static pthread_t start_thread(void* (*body)(void*), int value) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, body, (void*)(intptr_t)value) == 0);
  return thread;
}

static void* record_once(void* n) {
  tick(1, (int)(intptr_t)n);
  return NULL;
}

static void* record_and_sleep(void* n) {
  record_once(n);
  sem_post(&has_recorded);
  while (pause() < 0) {
  }
  return NULL;
}

void step_sleeper(const char* unused) {
  (void)unused;
  sem_init(&has_recorded, 0, 0);
  pthread_detach(start_thread(record_and_sleep, task_ticks++));
  sem_wait(&has_recorded);
}

void step_threads(const char* count) {
  for (int left = number(count); left > 0; --left) {
    pthread_join(start_thread(record_once, task_ticks++), NULL);
  }
}

static void* record_and_meet(void* n) {
  record_once(n);
  pthread_barrier_wait(&all_recorded);
  return NULL;
}

/* No thread ends before each has recorded. */
void step_crowd(const char* count) {
  const int size = number(count);
  pthread_t threads[size];
  pthread_barrier_init(&all_recorded, NULL, (unsigned)size);
  for (int i = 0; i < size; ++i) {
    threads[i] = start_thread(record_and_meet, task_ticks++);
  }
  for (int i = 0; i < size; ++i) {
    pthread_join(threads[i], NULL);
  }
  pthread_barrier_destroy(&all_recorded);
}

/* Most end without a chance for the library to tidy up. */
void step_processes(const char* count) {
  for (int left = number(count); left > 0; --left, ++task_ticks) {
    const pid_t child = fork();
    if (child == 0) {
      tick(1, task_ticks);
      (left % 4 == 0 ? exit : _exit)(0);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
  }
}

void step_vfork(const char* unused) {
  (void)unused;
  const pid_t child = vfork(); /* NOLINT(bugprone-unsafe-functions) */
  if (child == 0) {
    tick(1, task_ticks++);
    _exit(0);
  }
  REQUIRE(waitpid(child, NULL, 0) == child);
}

static void describe_with_a_deep_stack(void* unused) {
  volatile char deep[4 << 20];
  for (size_t at = sizeof deep; at > 0; at -= 4096) {
    deep[at - 1] = unused == NULL ? 1 : 0;
  }
  tick(deep[sizeof deep - 1], task_ticks++);
}

void step_deep_state(const char* unused) {
  (void)unused;
  REQUIRE(ringtail_state_add(describe_with_a_deep_stack, NULL) == 0);
}

static void* outlive_main(void* count) {
  pthread_join(main_thread, NULL);
  next_ticks((int)(intptr_t)count);
  return NULL;
}

void step_leave(const char* count) {
  main_thread = pthread_self();
  pthread_detach(start_thread(outlive_main, number(count)));
  pthread_exit(NULL);
}

static void call_plugin(void* plugin) {
  PluginEntry entry = NULL;
  *(void**)&entry = dlsym(plugin, "plugin_record");
  REQUIRE(entry != NULL);
  entry(plugin_calls++);
}

static void call_each_plugin(void) {
  for (int i = 0; i < plugin_count; ++i) {
    call_plugin(plugins[i]);
  }
}

/* Loads one more plugin, and calls all that are loaded. */
void step_plugin(const char* path) {
  REQUIRE(plugin_count < kMostPlugins);
  plugins[plugin_count] = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  REQUIRE(plugins[plugin_count] != NULL);
  ++plugin_count;
  call_each_plugin();
}

/* Unloads the oldest plugin, and calls the rest. */
void step_unload(const char* unused) {
  (void)unused;
  REQUIRE(plugin_count > 0 && dlclose(plugins[0]) == 0);
  plugins[0] = plugins[--plugin_count];
  call_each_plugin();
}

/* Loads, calls and unloads the plugin until there is input. Says how often, at each tenth time. */
void step_cycle(const char* path) {
  for (struct pollfd input = {STDIN_FILENO, POLLIN, 0}; poll(&input, 1, 0) == 0;) {
    for (int i = 0; i < 10; ++i) {
      void* plugin = dlopen(path, RTLD_NOW);
      REQUIRE(plugin != NULL);
      call_plugin(plugin);
      REQUIRE(dlclose(plugin) == 0 && dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL);
    }
    say(plugin_calls);
  }
}
