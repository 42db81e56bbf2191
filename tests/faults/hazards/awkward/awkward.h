/* awkward_program does the one awkward thing that its argument names, and prints what came of it.
 * It is built with and without libringtail, and must print the same either way. */
#ifndef AWKWARD_H
#define AWKWARD_H

#include <stdbool.h>
#include <sys/types.h>

struct Act {
  const char* name;
  void (*run)(void);
};
/* Each ends with an empty one. */
extern const struct Act rights_acts[], sandbox_acts[], task_acts[], resource_acts[];

/* Prints "WHAT: VALUE", or the errno if the value is negative. Its one system call is write. */
void show(const char* what, long value);
/* Ends the program with status 77 unless `condition` holds: the machine does not permit the act. */
void need(bool condition);

/* Records awkward:mark, whose field `truth` says what its contexts should. */
void mark(const char* name);
/* The same with the caller's last truth, and so without system calls. */
void mark_again(const char* name);
void record_mark(const char* name, const char* truth);
/* Records awkward:noise, which only some tests enable. */
void record_noise(int n);

/* Says "ready", and waits for a line or the end of the input. */
void wait_for_test(void);

/* Shows whether every thread has the main thread's ids, capabilities, filters and namespaces. */
bool threads_are_alike(void);
void show_status_of(pid_t child);

#endif
