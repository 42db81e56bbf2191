/* many_types COUNT: declares that many event types at once, records each, and prints the
 * milliseconds until they were enabled. It then stays until its input ends. */
#include <ringtail/abi.h>
#include <stdio.h>
#include <stdlib.h>

#include "methods.h"

enum { most_types = 10000 };

static const struct ringtail_field fields[] = {
    {"id", NULL, 0, RINGTAIL_SHAPE_SCALAR, RINGTAIL_TYPE_SIGNED, 4, 0},
    {"value", NULL, 0, RINGTAIL_SHAPE_SCALAR, RINGTAIL_TYPE_SIGNED, 8, 0}};
static char names[most_types][24];
static struct ringtail_site sites[most_types];
static struct ringtail_event events[most_types];
static const struct ringtail_event* listed[most_types];

int main(int argc, char** argv) {
  const int count = argc == 2 ? atoi(argv[1]) : 0;
  if (count < 1 || count > most_types) {
    fprintf(stderr, "usage: many_types COUNT, up to %d\n", most_types);
    return 2;
  }
  for (int i = 0; i < count; ++i) {
    snprintf(names[i], sizeof names[i], "bench:type_%d", i);
    events[i] = (struct ringtail_event){sizeof *events, RINGTAIL_INFO, 2,    &sites[i],
                                        names[i],       fields,        NULL, NULL};
    listed[i] = &events[i];
  }
  const double start = now_ns();
  ringtail_add_events(listed, (size_t)count);
  const double enabled = now_ns();
  for (int i = 0; i < count; ++i) {
    ringtail_emit_words(&sites[i], (uint64_t)i, 0);
  }
  printf("%.3f\n", (enabled - start) / 1e6);
  fflush(stdout);
  while (getchar() != EOF) {
  }
  return 0;
}
