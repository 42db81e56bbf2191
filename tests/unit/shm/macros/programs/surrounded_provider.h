#undef TRACEPOINT_PROVIDER
#define TRACEPOINT_PROVIDER my
#undef TRACEPOINT_INCLUDE
#define TRACEPOINT_INCLUDE "surrounded_provider.h"

#if !defined(SURROUNDED_PROVIDER_H) || defined(TRACEPOINT_HEADER_MULTI_READ)
#define SURROUNDED_PROVIDER_H

#include <lttng/tracepoint.h>

/* clang-format off */
TRACEPOINT_ENUM(my, my_labels, TP_ENUM_VALUES(ctf_enum_value("one", 1)))
TRACEPOINT_EVENT(my, my_event, TP_ARGS(int, my_number),
  TP_FIELDS(
    ctf_string(my_a, my_digit(my_number))
    ctf_array_text(char, my_b, my_digit(2), 1)
    ctf_array(char, my_c, my_digit(3), 1)
    ctf_sequence(char, my_d, my_digit(4), unsigned, 1)
    ctf_string(my_e, my_digit(5))
    ctf_enum(my, my_labels, int, my_f, *my_digit(1) - '0')))
TRACEPOINT_LOGLEVEL(my, my_event, TRACE_INFO)
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
