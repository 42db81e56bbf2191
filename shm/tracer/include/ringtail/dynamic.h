/* Event types that are defined while the program runs, for interpreters, other languages and
 * schemas that come from files. Rules, filters and readers treat them like compiled call sites. */
#ifndef RINGTAIL_DYNAMIC_H
#define RINGTAIL_DYNAMIC_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <ringtail/abi.h>
#include <ringtail/value.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A process may have this many different definitions, each with this many fields. The id of a
 * beginning or an end is one of its fields. */
#define RINGTAIL_MAX_DEFINITIONS 2048
#define RINGTAIL_MAX_FIELDS 32

/* Initializers of a struct ringtail_field: a signed or an unsigned 64-bit integer, the latter shown
 * in hexadecimal, a double, a boolean, text and bytes. For other sizes, arrays and labels, fill in
 * the struct as <ringtail/abi.h> describes. */
#define RINGTAIL_SIGNED_FIELD(name) RINGTAIL_FIELD_OF_(name, _SCALAR, _SIGNED, 8, 0)
#define RINGTAIL_UNSIGNED_FIELD(name) RINGTAIL_FIELD_OF_(name, _SCALAR, _UNSIGNED, 8, 0)
#define RINGTAIL_HEX_FIELD(name) RINGTAIL_FIELD_OF_(name, _SCALAR, _UNSIGNED, 8, RINGTAIL_FLAG_HEX)
#define RINGTAIL_FLOAT_FIELD(name) RINGTAIL_FIELD_OF_(name, _SCALAR, _FLOAT, 8, 0)
#define RINGTAIL_BOOL_FIELD(name) RINGTAIL_FIELD_OF_(name, _SCALAR, _BOOL, 1, 0)
#define RINGTAIL_STRING_FIELD(name) RINGTAIL_FIELD_OF_(name, _SIZED_STRING, _UNSIGNED, 1, 0)
#define RINGTAIL_BYTES_FIELD(name) \
  RINGTAIL_FIELD_OF_(name, _SEQUENCE, _UNSIGNED, 1, RINGTAIL_FLAG_HEX)
#define RINGTAIL_FIELD_OF_(name, shape, type, size, flags) \
  {name, RINGTAIL_NULL_, 0, RINGTAIL_SHAPE##shape, RINGTAIL_TYPE##type, size, flags}

/* The start of a definition, which lasts as long as the process. Children of fork inherit it. */
struct ringtail_definition {
  struct ringtail_site site;
  struct ringtail_site end; /* only a span's is ever enabled */
};

/* Why a definition was refused. `code` is EINVAL for a name or field that a trace cannot hold,
 * ENOSPC beyond RINGTAIL_MAX_DEFINITIONS, EDEADLK in a probe or a context callback, EPERM where
 * libringtail may make no system call, or ENOMEM. */
struct ringtail_refusal {
  int code;
  char message[1020];
};

/* These copy their arguments, and give the same definition for the same arguments. They return once
 * running sessions have enabled it, or the registration timeout has passed. They take a lock, so a
 * signal handler must not call them. `name` is "provider:event", and `level` an enum
 * ringtail_level.
 *
 * On failure they return NULL, which stands for a definition that is never enabled, and fill in
 * `refusal` unless that is NULL. Sessions that record the program warn of EINVAL and ENOSPC. */
RINGTAIL_API const struct ringtail_definition* ringtail_define_event(
    const char* name, int level, const struct ringtail_field* fields, size_t count,
    struct ringtail_refusal* refusal) RINGTAIL_NOTHROW;

/* As RINGTAIL_SPAN: NAME_begin with the fields, and NAME_end with duration_ns. */
RINGTAIL_API const struct ringtail_definition* ringtail_define_span(
    const char* name, int level, const struct ringtail_field* fields, size_t count,
    struct ringtail_refusal* refusal) RINGTAIL_NOTHROW;

/* As RINGTAIL_BEGIN and RINGTAIL_END: NAME_begin or NAME_end. The first value is the id, and the
 * others are those of `fields`. */
RINGTAIL_API const struct ringtail_definition* ringtail_define_begin(
    const char* name, int level, const struct ringtail_field* fields, size_t count,
    struct ringtail_refusal* refusal) RINGTAIL_NOTHROW;
RINGTAIL_API const struct ringtail_definition* ringtail_define_end(
    const char* name, int level, const struct ringtail_field* fields, size_t count,
    struct ringtail_refusal* refusal) RINGTAIL_NOTHROW;

/* As RINGTAIL_COUNTER, in 64 bits. `type` is RINGTAIL_TYPE_SIGNED, _UNSIGNED or _FLOAT. */
RINGTAIL_API const struct ringtail_definition* ringtail_define_counter(
    const char* name, int level, int type, struct ringtail_refusal* refusal) RINGTAIL_NOTHROW;

/* As RINGTAIL_WORK_FOR: a span whose one value is the id. It does not count towards the limit. */
RINGTAIL_API const struct ringtail_definition* ringtail_define_work_for(
    struct ringtail_refusal* refusal) RINGTAIL_NOTHROW;

/* Records an event, a beginning, an end or a counter. Each field takes one value: an integer or a
 * boolean takes a signed or unsigned one, of which it keeps the low bytes; a float or double takes
 * a float; text takes a string, which ends after `count` bytes or at a zero byte; an array or
 * sequence takes elements of its size.
 *
 * Returns 0, or -EINVAL if the definition is enabled and the values do not fit it; then nothing is
 * recorded. Like a call site, it takes no lock and is safe in a signal handler. */
RINGTAIL_API int ringtail_record(const struct ringtail_definition* definition,
                                 const struct ringtail_value* values,
                                 size_t count) RINGTAIL_NOTHROW;

/* The same for a span. `span` may be copied or moved to another thread, and is given to
 * ringtail_leave once. Leaving a span whose values did not fit records nothing. */
RINGTAIL_API int ringtail_enter(const struct ringtail_definition* definition,
                                const struct ringtail_value* values, size_t count,
                                struct ringtail_span* span) RINGTAIL_NOTHROW;
RINGTAIL_API void ringtail_leave(const struct ringtail_span* span) RINGTAIL_NOTHROW;

/* Whether anything wants the definition's events, so that values need be computed only then. */
#define RINGTAIL_IS_ENABLED(definition) ringtail_detail_is_enabled(definition)

/* Each gives a struct ringtail_value. Text and elements are not copied until they are recorded. */
#define RINGTAIL_SIGNED_VALUE(number) ringtail_detail_signed_value(number)
#define RINGTAIL_UNSIGNED_VALUE(number) ringtail_detail_unsigned_value(number)
#define RINGTAIL_FLOAT_VALUE(number) ringtail_detail_float_value(number)
#define RINGTAIL_STRING_VALUE(text) ringtail_detail_string_value(text)
#define RINGTAIL_ELEMENTS_VALUE(pointer, count) \
  ringtail_detail_elements_value(pointer, count, sizeof *(pointer))

#ifdef __cplusplus
}
#endif

#include <ringtail/detail/dynamic.h>

#include <ringtail/detail/leave.h>

#endif
