/* Not instrumented. Takes steps, from its arguments or else from its input, and prints after each
 * how many numbered calls it has made: a call is `probed`, an SDT probe and lseek(-7, NUMBER).
 *
 *   calls N, thread N, child N   makes N calls itself, in a new thread, or in a child
 *   workers N, threads N         makes N calls in all, in four children or threads that take turns
 *   exec 0                       becomes the program that $NEXT_PROGRAM names, which reads on
 *   stream N                     makes calls, in bursts of N, until there is more input
 *   naps N, signals N            sleeps, or handles a signal, N times
 *   rename N, nice N, faults N   is called "name-N", becomes nicer by N, touches N new pages */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static long made;

void probed(void);
__attribute__((noinline)) void probed(void) {
  __asm__ volatile(
      "1: nop\n"
      ".pushsection .note.stapsdt, \"?\", \"note\"\n"
      ".balign 4\n"
      ".4byte 8, 3f - 2f, 3\n"
      ".asciz \"stapsdt\"\n"
      "2: .8byte 1b, 0, 0\n"
      ".asciz \"demo\", \"call\", \"\"\n"
      "3: .balign 4\n"
      ".popsection");
}

static void* make_calls(void* count) {
  for (long i = 0; i < *(const long*)count; ++i) {
    probed();
    lseek(-7, made++, SEEK_SET);
  }
  return NULL;
}

/* They share a CPU, so that the kernel switches straight from one to another, and end in turn. */
static void* take_turns(void* count) {
  for (long i = 0; i < *(const long*)count; ++i) {
    probed();
    sched_yield();
  }
  return NULL;
}

static void run_workers(long count, int as_threads) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  long shares[4];
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) {
    shares[i] = count * (i + 1) / 10;
    if (as_threads) {
      pthread_create(&threads[i], NULL, take_turns, &shares[i]);
    } else if (fork() == 0) {
      take_turns(&shares[i]);
      _exit(0);
    }
  }
  for (int i = 0; i < 4; ++i) {
    as_threads ? pthread_join(threads[i], NULL) : wait(NULL);
  }
}

static void handle(int number) { (void)number; }

static void take_step(const char* step, long count) {
  if (strcmp(step, "calls") == 0) {
    make_calls(&count);
  } else if (strcmp(step, "thread") == 0) {
    pthread_t thread;
    pthread_create(&thread, NULL, make_calls, &count);
    pthread_join(thread, NULL);
  } else if (strcmp(step, "child") == 0) {
    const pid_t child = fork();
    if (child == 0) {
      make_calls(&count);
      _exit(0);
    }
    made += child > 0 && waitpid(child, NULL, 0) == child ? count : 0;
  } else if (strcmp(step, "workers") == 0 || strcmp(step, "threads") == 0) {
    run_workers(count, step[0] == 't');
  } else if (strcmp(step, "exec") == 0) {
    const char* next = getenv("NEXT_PROGRAM");
    if (next == NULL || execl(next, next, (char*)NULL) != 0) {
      abort();
    }
  } else if (strcmp(step, "stream") == 0) {
    for (struct pollfd input = {0, POLLIN, 0}; poll(&input, 1, 1) == 0;) {
      make_calls(&count);
    }
  } else if (strcmp(step, "rename") == 0) {
    char name[32];
    snprintf(name, sizeof name, "name-%ld", count);
    prctl(PR_SET_NAME, name);
  } else if (strcmp(step, "nice") == 0 && nice((int)count) < 0) {
    abort();
  }
  for (long i = 0; i < count; ++i) {
    if (strcmp(step, "naps") == 0) {
      usleep(2000);
    } else if (strcmp(step, "signals") == 0) {
      signal(SIGUSR1, handle);
      raise(SIGUSR1);
    } else if (strcmp(step, "faults") == 0) {
      *(char*)mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    }
  }
  printf("%ld\n", made);
  fflush(stdout);
}

int main(int argc, char** argv) {
  for (int i = 1; i + 1 < argc; i += 2) {
    take_step(argv[i], strtol(argv[i + 1], NULL, 10));
  }
  setvbuf(stdin, NULL, _IONBF, 0);
  char line[64];
  while (argc == 1 && fgets(line, sizeof line, stdin) != NULL) {
    const size_t length = strcspn(line, " ");
    const long count = strtol(line + length, NULL, 10);
    line[length] = '\0';
    take_step(line, count);
  }
  return 0;
}
