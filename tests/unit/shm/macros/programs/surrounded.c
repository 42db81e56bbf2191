/* Uses every kind of call site, in C and C++, after whatever a test has put in force. Its own names
 * are none that the headers use. */
#include <ringtail/context.h>
#include <ringtail/probe.h>
#include <ringtail/ringtail.h>
#include <ringtail/state.h>

AFTER_THE_HEADERS

RINGTAIL_LABELS(my_labels, RINGTAIL_LABEL("one", 1));

static const char* my_word(void) { return "w"; }

int main(void) {
  static const short my_pair[2] = {1, 2};
  RINGTAIL_SPAN(my, span, (name, 1));
  //> my:span_begin (13): { name = 1 }
  RINGTAIL_EVENT_AT(RINGTAIL_INFO, my, event, (size, my_word()), (type, RINGTAIL_HEX(255)),
                    (flags, my_pair), (count, RINGTAIL_SEQUENCE(my_pair, 1)),
                    (level, RINGTAIL_ENUM(my_labels, 1)), (last, RINGTAIL_TEXT(my_word(), 1)));
  //> my:event (6): { size = "w", type = 0xFF, flags = [ [0] = 1, [1] = 2 ], _count_length = 1,
  //+ count = [ [0] = 1 ], level = ( "one" : container = 1 ), last = "w" }
  RINGTAIL_MARK(my, mark, "a %s b %s", my_word(), my_word());
  //> my:mark (13): { a = "w", b = "w" }
  //> my:span_end (13): { duration_ns = 1500 }
  return 0;
}
