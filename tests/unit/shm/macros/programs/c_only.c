// What only C has.

#include <ringtail/ringtail.h>
#include <stdlib.h>
#include <string.h>

struct message {
  int size;
  char text[];
};

inline void shared(int n) {
  RINGTAIL_SPAN(c, shared, (n, n));
  RINGTAIL_MARK(c, marked, "n %d", n);
}
extern inline void shared(int n);

int main(int count, char** arguments) {
  struct message* message = malloc(sizeof *message + 5);
  char rows[2][count + 3];
  int row = 0;
  _Atomic int counter = 3;
  void* _Atomic head = (void*)16;
  (void)arguments;

  strcpy(message->text, "flex");
  strcpy(rows[0], "vla");
  RINGTAIL_EVENT(c, unsized, (flexible, message->text), (variable, rows[row++]), (row, row));
  //> c:unsized (13): { flexible = "flex", variable = "vla", row = 1 }
  RINGTAIL_EVENT(c, atomics, (counter, counter), (head, head));
  //> c:atomics (13): { counter = 3, head = 0x10 }
  RINGTAIL_EVENT(c, literal, (pair, (const short[]){1, 2}));
  //> c:literal (13): { pair = [ [0] = 1, [1] = 2 ] }
  shared(1);
  //> c:shared_begin (13): { n = 1 }
  //> c:marked (13): { n = 1 }
  //> c:shared_end (13): { duration_ns = 1500 }
  free(message);
  return 0;
}
