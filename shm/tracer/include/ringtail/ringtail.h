/* Instrumentation for C11 and C++17 or later. Link with `pkg-config --libs ringtail`, or define
 * RINGTAIL_DISABLE to compile all of it out.
 *
 *   RINGTAIL_EVENT(shop, order, (id, order->id), (item, name), (price, 9.5));
 *
 * A field is `(name, expression)`, and its type comes from the expression. Expressions run once,
 * in order, when the event is enabled, and not at all otherwise. Provider, event and field names
 * are taken as they are spelt, even if they are macros. */
#ifndef RINGTAIL_RINGTAIL_H
#define RINGTAIL_RINGTAIL_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <ringtail/abi.h>
#include <ringtail/detail/preprocessor.h>
#include <ringtail/ids.h>

#if defined(RINGTAIL_DISABLE)
#include <ringtail/detail/disabled.h>
#elif defined(__cplusplus)
#include <ringtail/detail/cxx_events.h>
#else
#include <ringtail/detail/c_events.h>
#endif

/* `, ##__VA_ARGS__` is the one way to pass arguments on without expanding them. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgnu-zero-variadic-macro-arguments"
#endif

/* RINGTAIL_EVENT(provider, event, fields...) records "provider:event" with 0 to 32 fields. */
#define RINGTAIL_EVENT(provider, ...)                  \
  RINGTAIL_CALL_(RINGTAIL_EVENT_, RINGTAIL_DEBUG_LINE, \
                 RINGTAIL_SPELL_(#provider, , ##__VA_ARGS__, ~), __VA_ARGS__, ~)

/* The same with a constant log level, such as RINGTAIL_WARNING. */
#define RINGTAIL_EVENT_AT(level, provider, ...)                                          \
  RINGTAIL_CALL_(RINGTAIL_EVENT_, level, RINGTAIL_SPELL_(#provider, , ##__VA_ARGS__, ~), \
                 __VA_ARGS__, ~)

/* RINGTAIL_SPAN(provider, event, fields...) records "provider:event_begin" with the fields now,
 * and "provider:event_end" with duration_ns when the scope ends, on whichever thread that is. */
#define RINGTAIL_SPAN(provider, ...)                  \
  RINGTAIL_CALL_(RINGTAIL_SPAN_, RINGTAIL_DEBUG_LINE, \
                 RINGTAIL_SPELL_(#provider, , ##__VA_ARGS__, ~), __VA_ARGS__, ~)

#define RINGTAIL_SPAN_AT(level, provider, ...)                                          \
  RINGTAIL_CALL_(RINGTAIL_SPAN_, level, RINGTAIL_SPELL_(#provider, , ##__VA_ARGS__, ~), \
                 __VA_ARGS__, ~)

/* RINGTAIL_BEGIN(provider, event, id, fields...) records "provider:event_begin", and RINGTAIL_END
 * "provider:event_end", each with the field `id` and 0 to 31 more. They make a span that any thread
 * may end, or any process if the id is from ringtail_id_new. An id is an integer or a pointer. */
#define RINGTAIL_BEGIN(provider, event, ...) \
  RINGTAIL_WITH_ID_(RINGTAIL_DEBUG_LINE, #provider, , event##_begin, ##__VA_ARGS__, ~)
#define RINGTAIL_END(provider, event, ...) \
  RINGTAIL_WITH_ID_(RINGTAIL_DEBUG_LINE, #provider, , event##_end, ##__VA_ARGS__, ~)

#define RINGTAIL_BEGIN_AT(level, provider, event, ...) \
  RINGTAIL_WITH_ID_(level, #provider, , event##_begin, ##__VA_ARGS__, ~)
#define RINGTAIL_END_AT(level, provider, event, ...) \
  RINGTAIL_WITH_ID_(level, #provider, , event##_end, ##__VA_ARGS__, ~)

#define RINGTAIL_WITH_ID_(level, provider, e, event, value, ...)                     \
  RINGTAIL_CALL_(RINGTAIL_EVENT_, level,                                             \
                 RINGTAIL_SPELL_(provider, e, e##event, (id, ~), e##__VA_ARGS__), ~, \
                 (~, RINGTAIL_HEX(RINGTAIL_AS_ID_(value))), __VA_ARGS__)

/* RINGTAIL_WORK_FOR(id) says that until the scope ends, this thread works for the span with that
 * id. It is the span "ringtail:work_for". */
#define RINGTAIL_WORK_FOR(...)                                                \
  RINGTAIL_SPAN_(RINGTAIL_DEBUG_LINE, "ringtail:work_for", ringtail_work_for, \
                 (RINGTAIL_FIELD_NAME_(0, "id")), ~,                          \
                 (~, RINGTAIL_HEX(RINGTAIL_AS_ID_(__VA_ARGS__))), ~)

/* RINGTAIL_COUNTER(provider, event, number) records "provider:event" with the one field `counter`,
 * which readers show as a value over time. */
#define RINGTAIL_COUNTER(provider, event, ...)                                 \
  RINGTAIL_EVENT_(RINGTAIL_DEBUG_LINE, #provider ":" #event, ringtail_##event, \
                  (RINGTAIL_FIELD_NAME_(0, "counter")), ~, (~, +(__VA_ARGS__)), ~)

/* RINGTAIL_MARK(provider, event, format, arguments...) records 0 to 32 arguments as binary values,
 * each named by the word before it in the literal printf format: "id %d reason %s". */
#define RINGTAIL_MARK(provider, event, ...) \
  RINGTAIL_MARK_(RINGTAIL_DEBUG_LINE, #provider ":" #event, ringtail_##event, __VA_ARGS__)

#define RINGTAIL_MARK_AT(level, provider, event, ...) \
  RINGTAIL_MARK_(level, #provider ":" #event, ringtail_##event, __VA_ARGS__)

#ifdef __clang__
#pragma clang diagnostic pop
#endif

/* The wrappers below stand for the whole expression of a field. */

/* An integer, or the elements of an array or sequence, shown in hexadecimal. */
#define RINGTAIL_HEX(...) RINGTAIL_WRAP_(RINGTAIL_AS_HEX_, ~, RINGTAIL_NORMAL_(__VA_ARGS__))

/* A constant number of elements. */
#define RINGTAIL_ARRAY(pointer, length) \
  RINGTAIL_KIND_ARRAY, 0, RINGTAIL_NULL_, RINGTAIL_WRAPPED_, (pointer), (length)

/* A number of elements that is known at run time. */
#define RINGTAIL_SEQUENCE(pointer, count) \
  RINGTAIL_KIND_SEQUENCE, 0, RINGTAIL_NULL_, RINGTAIL_WRAPPED_, (pointer), (count)

/* Any memory, shown as bytes in hexadecimal. */
#define RINGTAIL_BYTES(pointer, size) \
  RINGTAIL_HEX(RINGTAIL_SEQUENCE(ringtail_detail_bytes(pointer), size))

/* A string that ends after `size` bytes, or at a zero byte before that. */
#define RINGTAIL_TEXT(pointer, size) \
  RINGTAIL_KIND_TEXT, 0, RINGTAIL_NULL_, RINGTAIL_WRAPPED_, (ringtail_detail_bytes(pointer)), (size)

/* An integer or enum that readers show with its label. */
#define RINGTAIL_ENUM(labels, ...) \
  RINGTAIL_WRAP_(RINGTAIL_AS_ENUM_, labels, RINGTAIL_NORMAL_(__VA_ARGS__))

/* Declares labels for RINGTAIL_ENUM, in a file or in a function:
 *
 *   RINGTAIL_LABELS(statuses, RINGTAIL_LABEL("ok", 200), RINGTAIL_RANGE("error", 400, 599)); */
#define RINGTAIL_LABELS(labels, ...)                                                       \
  __attribute__((__unused__)) static RINGTAIL_CONSTANT_ struct ringtail_label labels[] = { \
      __VA_ARGS__, {RINGTAIL_NULL_, 0, 0}}
#define RINGTAIL_LABEL(text, value) RINGTAIL_RANGE(text, value, value)
#define RINGTAIL_RANGE(text, first, last) \
  {text, RINGTAIL_CAST_(uint64_t, first), RINGTAIL_CAST_(uint64_t, last)}

#include <ringtail/detail/leave.h>

#endif
