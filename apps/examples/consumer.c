/* An outside consumer: stores what one session sends it as a CTF trace, and counts the events.
 *
 *   consumer copy.sock copy &
 *   ringtail create --consumer copy.sock */
#define _GNU_SOURCE
#include <inttypes.h>
#include <limits.h>
#include <ringtail/consumer.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void make_parents(char* path) {
  for (char* slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, 0750);
    *slash = '/';
  }
}

/* The library has checked that the names stay below `directory`. */
static int store(const char* directory, const struct ringtail_ctl_delivery* delivery) {
  const int is_packet = delivery->kind == RINGTAIL_CTL_PACKET;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s/%s", directory, delivery->trace,
           is_packet ? delivery->stream : "metadata");
  make_parents(path);
  FILE* file = fopen(path, is_packet ? "ae" : "we");
  const int written = file != NULL && fwrite(delivery->data, delivery->data_size, 1, file) == 1;
  if (file == NULL || fclose(file) != 0 || !written) {
    perror(path);
    return -1;
  }
  return 0;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: consumer SOCKET DIRECTORY\n", stderr);
    return 2;
  }
  struct ringtail_ctl_consumer* consumer = NULL;
  int result = ringtail_ctl_consumer_listen(argv[1], &consumer);
  if (result == 0) {
    puts("listening");
    fflush(stdout);
  }
  uint64_t events = 0;
  struct ringtail_ctl_delivery delivery = {.size = sizeof delivery};
  while (result >= 0 && delivery.kind != RINGTAIL_CTL_SESSION_END) {
    result = ringtail_ctl_consumer_next(consumer, -1, &delivery);
    if (result == 1 &&
        (delivery.kind == RINGTAIL_CTL_METADATA || delivery.kind == RINGTAIL_CTL_PACKET)) {
      events += delivery.events;
      result = store(argv[2], &delivery);
    }
  }
  if (*ringtail_ctl_last_error() != '\0') {
    fprintf(stderr, "consumer: %s\n", ringtail_ctl_last_error());
  }
  ringtail_ctl_consumer_close(consumer);
  printf("%" PRIu64 " events\n", events);
  return result < 0;
}
