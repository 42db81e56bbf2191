// Takes the steps that its arguments name, each for some milliseconds, with no frame pointers.

#define _GNU_SOURCE
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))

static long milliseconds;
static volatile long sink;

static long used_ms(void) {
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

static struct timespec duration(void) {
  return (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000};
}

FRAME void repeat(void (*work)(void)) {
  for (const long end = used_ms() + milliseconds; used_ms() < end;) {
    work();
  }
}

FRAME void count(void) {
  for (int turn = 0; turn < 300000; ++turn) {
    ++sink;
  }
}

FRAME void read_clock(void) {
  struct timespec now;
  for (int turn = 0; turn < 10000; ++turn) {
    clock_gettime(CLOCK_MONOTONIC, &now);
  }
}

FRAME int compare(const void* left, const void* right) {
  repeat(count);
  return left < right ? -1 : 1;
}

FRAME void sort(void) {
  int pair[2] = {0};
  qsort(pair, 2, sizeof *pair, compare);
}

FRAME void handle(int number) {
  repeat(count);
  sink += number;
}

FRAME void take_signal(void) {
  signal(SIGUSR1, handle);
  sink += raise(SIGUSR1);
}

FRAME void touch_pages(void) {
  enum { kSize = 1 << 20 };
  char* pages = mmap(NULL, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (long at = 0; pages != MAP_FAILED && at < kSize; at += 4096) {
    pages[at] = 1;
  }
  sink += munmap(pages, kSize);
}

FRAME void nap(void) {
  const struct timespec time = duration();
  sink += nanosleep(&time, NULL);
}

// Through syscall(), so that neither the code nor a register says which call it is.
FRAME void wait_on_futex(void) {
  const struct timespec time = duration();
  int word = 0;
  sink += syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &time);
}

FRAME void nap_in_child(void) {
  if (fork() == 0) {
    nap();
    _exit(0);
  }
  sink += wait(NULL);
}

FRAME void await_line(void) {
  puts("ready");
  fflush(stdout);
  sink += getchar();
}

int main(int argc, char** argv) {
  for (int index = 1; index + 1 < argc; index += 2) {
    const char* step = argv[index];
    milliseconds = strtol(argv[index + 1], NULL, 10);
    if (strcmp(step, "count") == 0) {
      repeat(count);
    } else if (strcmp(step, "clock") == 0) {
      repeat(read_clock);
    } else if (strcmp(step, "faults") == 0) {
      repeat(touch_pages);
    } else if (strcmp(step, "sort") == 0) {
      sort();
    } else if (strcmp(step, "signal") == 0) {
      take_signal();
    } else if (strcmp(step, "nap") == 0) {
      nap();
    } else if (strcmp(step, "futex") == 0) {
      wait_on_futex();
    } else if (strcmp(step, "child") == 0) {
      nap_in_child();
    } else if (strcmp(step, "line") == 0) {
      await_line();
    } else if (strcmp(step, "unlink") == 0) {
      sink += unlink(argv[0]);
    } else {
      return 2;
    }
  }
  return 0;
}
