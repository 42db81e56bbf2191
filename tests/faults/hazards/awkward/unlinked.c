/* In place of events.c: records nothing, or through the plugin that AWKWARD_PLUGIN names. */
#include <dlfcn.h>
#include <stdlib.h>

#include "awkward.h"

static void (*plugin_mark)(const char*, const char*);
static void (*plugin_noise)(int);

__attribute__((constructor)) static void load_plugin(void) {
  const char* path = getenv("AWKWARD_PLUGIN");
  if (path == NULL) {
    return;
  }
  /* A user of liburcu that came first, and has made its thread-local data dynamic. */
  void (*register_thread)(void) = NULL;
  *(void**)&register_thread = dlsym(dlopen("liburcu-bp.so", RTLD_NOW), "urcu_bp_register_thread");
  register_thread();
  void* plugin = dlopen(path, RTLD_NOW);
  if (plugin == NULL) {
    abort();
  }
  *(void**)&plugin_mark = dlsym(plugin, "record_mark");
  *(void**)&plugin_noise = dlsym(plugin, "record_noise");
}

void record_mark(const char* name, const char* truth) {
  if (plugin_mark != NULL) {
    plugin_mark(name, truth);
  }
}

void record_noise(int n) {
  if (plugin_noise != NULL) {
    plugin_noise(n);
  }
}
