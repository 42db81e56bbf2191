/* Alternates an event and a system call, both numbered, as often as its argument says. */
#include <ringtail/ringtail.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
  for (long step = 0; step < count; ++step) {
    RINGTAIL_EVENT(turns, step, (offset, step));
    lseek(-7, step, SEEK_SET);
  }
  return 0;
}
