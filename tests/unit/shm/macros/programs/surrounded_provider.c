/* As surrounded.c, with an LTTng-style provider whose fields all come from one buffer. */
static const char* my_digit(int my_number) {
  static char my_text[2];
  my_text[0] = "0123456789"[my_number];
  return my_text;
}

#define TRACEPOINT_DEFINE
#define TRACEPOINT_CREATE_PROBES
#include <lttng/tracef.h>
#include <lttng/tracelog.h>

#include "surrounded_provider.h"

AFTER_THE_HEADERS

int main(void) {
  tracepoint(my, my_event, 1);
  //> my:my_event (6): { my_a = "1", my_b = "2", my_c = [ [0] = 51 ], _my_d_length = 1,
  //+ my_d = [ [0] = 52 ], my_e = "5", my_f = ( "one" : container = 1 ) }
  tracef("%d", 1);
  tracelog(TRACE_INFO, "%d", 2);
  return fflush(stdout);
}
