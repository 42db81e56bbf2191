/* Fields that come from one buffer, in C and C++. */
#include <ringtail/ringtail.h>
#include <stdio.h>
#include <string.h>

static char buffer[16];

static char* number(int value) {
  snprintf(buffer, sizeof buffer, "%d", value);
  return buffer;
}

static const short* pair(short first) {
  static short both[2];
  both[0] = first;
  both[1] = (short)(first + 1);
  return both;
}

static const char* nothing(void) { return NULL; }

int main(void) {
  RINGTAIL_EVENT(t, calls, (a, number(1)), (b, number(22)), (c, number(333)));
  //> t:calls (13): { a = "1", b = "22", c = "333" }
  RINGTAIL_EVENT(t, variable, (a, buffer), (b, number(4)));
  //> t:variable (13): { a = "333", b = "4" }
  RINGTAIL_EVENT(t, integer, (a, number(5)), (n, strlen(number(66))));
  //> t:integer (13): { a = "5", n = 2 }
  RINGTAIL_EVENT(t, wrapped, (a, RINGTAIL_TEXT(number(789), 2)), (b, RINGTAIL_ARRAY(pair(1), 2)),
                 (c, RINGTAIL_SEQUENCE(pair(3), 1)), (d, RINGTAIL_BYTES(number(0), 1)),
                 (e, nothing()), (f, *pair(5) + *number(1)));
  //> t:wrapped (13): { a = "78", b = [ [0] = 1, [1] = 2 ], _c_length = 1, c = [ [0] = 3 ],
  //+ _d_length = 1, d = [ [0] = 0x30 ], e = "(null)", f = 54 }
  {
    RINGTAIL_SPAN(t, span, (a, number(7)), (b, number(8)));
    //> t:span_begin (13): { a = "7", b = "8" }
    //> t:span_end (13): { duration_ns = 1500 }
  }
  RINGTAIL_MARK(t, mark, "a %s n %d b %s c %s", number(1), 2, number(3), number(4));
  //> t:mark (13): { a = "1", n = 2, b = "3", c = "4" }
  RINGTAIL_MARK(t, short_mark, "a %s n %zu", number(5), strlen(number(66)));
  //> t:short_mark (13): { a = "5", n = 2 }
  return 0;
}
