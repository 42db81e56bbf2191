// Events whose staging takes more than the usual.

#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER awkward

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "./awkward_provider.h"

#if !defined(AWKWARD_PROVIDER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define AWKWARD_PROVIDER_H

#include <lttng/tracepoint.h>
#include <stdint.h>

#ifndef AWKWARD_STEP
#define AWKWARD_STEP
typedef int (*awkward_step)(void);
#endif

// clang-format off
LTTNG_UST_TRACEPOINT_EVENT(awkward, tick,
  LTTNG_UST_TP_ARGS(int, n),
  LTTNG_UST_TP_FIELDS(
    lttng_ust_field_integer(int8_t, a, -n)
    lttng_ust_field_integer(int32_t, n, n)
    lttng_ust_field_integer(int64_t, across, -2 - n)
    lttng_ust_field_integer(int16_t, b, -3)))

LTTNG_UST_TRACEPOINT_EVENT(awkward, texts,
  LTTNG_UST_TP_ARGS(const char*, text, awkward_step, during),
  LTTNG_UST_TP_FIELDS(
    lttng_ust_field_string(before, text)
    lttng_ust_field_integer(int, result, during())
    lttng_ust_field_sequence_text(char, padded, text, size_t, strlen(text) + 2)
    lttng_ust_field_string(after, text)))

LTTNG_UST_TRACEPOINT_EVENT(awkward, bytes,
  LTTNG_UST_TP_ARGS(const char*, data, size_t, size),
  LTTNG_UST_TP_FIELDS(
    lttng_ust_field_sequence(char, data, data, size_t, size)
    lttng_ust_field_integer(int, after, 1)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
