/* One host of fleet.py: fleet_peer NEXT_ADDRESS CALLS. It answers calls, and makes some of the next
 * host once its standard input has a line. With -DNEWER, a field has another type and one is new.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <pthread.h>
#include <ringtail/ringtail.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { kPort = 7000, kPauseUs = 400 };

static void* answer(void* listener) {
  const int server = *(int*)listener;
  for (uint64_t id = 0;;) {
    struct sockaddr_in caller;
    socklen_t size = sizeof caller;
    recvfrom(server, &id, sizeof id, 0, (struct sockaddr*)&caller, &size);
    usleep(kPauseUs);
    const int parts[2] = {-1, 1};
#ifdef NEWER
    RINGTAIL_EVENT(rpc, reply, (id, id), (cost, 0.5), (parts, parts), (note, "it's new"));
#else
    RINGTAIL_EVENT(rpc, reply, (id, id), (cost, 2), (parts, parts));
#endif
    usleep(kPauseUs);
    sendto(server, &id, sizeof id, 0, (struct sockaddr*)&caller, size);
  }
  return NULL;
}

int main(int count, char** words) {
  int server = socket(AF_INET, SOCK_DGRAM, 0);
  const int client = socket(AF_INET, SOCK_DGRAM, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(kPort)};
  pthread_t thread;
  if (count != 3 || bind(server, (struct sockaddr*)&address, sizeof address) != 0 ||
      inet_pton(AF_INET, words[1], &address.sin_addr) != 1 ||
      connect(client, (struct sockaddr*)&address, sizeof address) != 0 ||
      pthread_create(&thread, NULL, answer, &server) != 0) {
    perror("fleet_peer");
    return 1;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  puts("listening");
  getchar();
  const int calls = atoi(words[2]);
  for (int number = 0; number < calls; ++number) {
    uint64_t id = ringtail_id_new();
    RINGTAIL_BEGIN(rpc, call, id, (number, number));
    if (send(client, &id, sizeof id, 0) < 0 || recv(client, &id, sizeof id, 0) < 0) {
      perror("fleet_peer");
      return 1;
    }
    RINGTAIL_END(rpc, call, id);
    if (number == calls / 2) {
      puts("halfway");
    }
  }
  puts("done");
  getchar();
  return 0;
}
