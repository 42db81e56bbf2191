/* Allocates and locks in the ways that a sanitizer takes for itself, and leaks nothing. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void* work(void* text) {
  pthread_mutex_lock(&mutex);
  char* volatile copy = strdup(text);
  free(copy);
  pthread_mutex_unlock(&mutex);
  return NULL;
}

int main(void) {
  void* volatile block = malloc(12345);
  block = realloc(block, 10);
  free(block);
  block = malloc(12345);
  free(block);
  pthread_t thread;
  static char text[7777];
  memset(text, 'x', sizeof text - 1);
  pthread_create(&thread, NULL, work, text);
  pthread_join(thread, NULL);
  /* The loader keeps blocks that only it knows of. */
  dlopen("libnowhere.so", RTLD_NOW);
  dlopen("libresolv.so.2", RTLD_NOW);
  puts("done");
  return 0;
}
