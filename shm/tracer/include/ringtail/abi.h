/* What the macros of <ringtail/ringtail.h> and libringtail agree on. Programs built against this
 * file keep working with every later library: members and functions are only ever added. */
#ifndef RINGTAIL_ABI_H
#define RINGTAIL_ABI_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <stddef.h>
#include <stdint.h>

#define RINGTAIL_API __attribute__((__visibility__("default")))

#ifdef __cplusplus
#define RINGTAIL_NOTHROW noexcept
extern "C" {
#else
#define RINGTAIL_NOTHROW
#endif

/* Log levels, most severe first. */
enum ringtail_level {
  RINGTAIL_EMERG,
  RINGTAIL_ALERT,
  RINGTAIL_CRIT,
  RINGTAIL_ERR,
  RINGTAIL_WARNING,
  RINGTAIL_NOTICE,
  RINGTAIL_INFO,
  RINGTAIL_DEBUG_SYSTEM,
  RINGTAIL_DEBUG_PROGRAM,
  RINGTAIL_DEBUG_PROCESS,
  RINGTAIL_DEBUG_MODULE,
  RINGTAIL_DEBUG_UNIT,
  RINGTAIL_DEBUG_FUNCTION,
  RINGTAIL_DEBUG_LINE,
  RINGTAIL_DEBUG
};

/* A call site stages its fields one after another, with no padding. The shape says what it
 * stages for each. */
enum ringtail_shape {
  RINGTAIL_SHAPE_SCALAR,       /* the value, in `size` bytes */
  RINGTAIL_SHAPE_STRING,       /* a pointer to text that ends with a zero byte, or NULL */
  RINGTAIL_SHAPE_SIZED_STRING, /* a pointer and a size_t: text that ends there or at a zero byte */
  RINGTAIL_SHAPE_ARRAY,        /* a pointer to `length` elements */
  RINGTAIL_SHAPE_SEQUENCE      /* a pointer and a size_t count of elements */
};

enum ringtail_type {
  RINGTAIL_TYPE_SIGNED,
  RINGTAIL_TYPE_UNSIGNED,
  RINGTAIL_TYPE_FLOAT,
  RINGTAIL_TYPE_BOOL
};

enum ringtail_field_flag {
  RINGTAIL_FLAG_HEX = 1,
  RINGTAIL_FLAG_TEXT = 2,       /* an array or sequence of bytes that readers show as text */
  RINGTAIL_FLAG_BIG_ENDIAN = 4, /* staged and recorded in network byte order */
  RINGTAIL_FLAG_FILTER_ONLY = 8 /* seen by filters and probes, left out of the trace */
};

/* Names the values from `first` to `last`. Those of a signed field are sign-extended. */
struct ringtail_label {
  const char* name RINGTAIL_ALIGNED_;
  uint64_t first;
  uint64_t last;
};

struct ringtail_field {
  const char* name RINGTAIL_ALIGNED_;
  const struct ringtail_label* labels; /* NULL, or a list that ends with a NULL name */
  uint32_t length;                     /* the elements of an array */
  uint8_t shape;                       /* enum ringtail_shape */
  uint8_t type;                        /* enum ringtail_type, of one element */
  uint8_t size;                        /* bytes in one element: 1, 2, 4 or 8 */
  uint8_t flags;                       /* enum ringtail_field_flag */
};

/* The writable part of a call site. It is enabled while `armed` is not NULL. */
struct ringtail_site {
  const void* armed RINGTAIL_ALIGNED_;
};

/* The constant part of a call site. */
struct ringtail_event {
  uint16_t struct_size; /* sizeof(struct ringtail_event) when the program was built */
  uint8_t level;        /* enum ringtail_level */
  uint8_t field_count;
  struct ringtail_site* site RINGTAIL_ALIGNED_;
  const char* name; /* "provider:event" */
  const struct ringtail_field* fields;
  /* A marker has a printf format in place of fields, and stages 8 bytes for each argument: an
   * integer widened to 64 bits, a double, or a pointer. NULL for any other event. */
  const char* format;
  const char* model_uri; /* NULL, or the event's model.emf.uri in the metadata */
};

/* Announces the call sites of one executable or shared library. Each entry holds the distance in
 * bytes from itself to a struct ringtail_event; several may lead to the same one. Returns once
 * running sessions have enabled them, or the registration timeout has passed. Calls with the same
 * `begin` nest: only the first registration and the last removal do any work. */
RINGTAIL_API void ringtail_add_module(const int32_t* begin, const int32_t* end) RINGTAIL_NOTHROW;
RINGTAIL_API void ringtail_remove_module(const int32_t* begin) RINGTAIL_NOTHROW;

/* The same for events that are listed in an array, which must live until it is removed. */
RINGTAIL_API void ringtail_add_events(const struct ringtail_event* const* events,
                                      size_t count) RINGTAIL_NOTHROW;
RINGTAIL_API void ringtail_remove_events(const struct ringtail_event* const* events)
    RINGTAIL_NOTHROW;

/* Spares each event a jump through the PLT. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__)
#define RINGTAIL_DIRECT_API RINGTAIL_API __attribute__((__noplt__))
#else
#define RINGTAIL_DIRECT_API RINGTAIL_API
#endif

/* Records one event. The `ip` context is the return address, so these must not be tail calls. */
RINGTAIL_DIRECT_API void ringtail_emit(const struct ringtail_site* site,
                                       const void* staged) RINGTAIL_NOTHROW;

/* The quickest form, for an event that stages at most 16 bytes: they are passed as the two words
 * that memcpy would read from them, with anything in the bytes left over. */
RINGTAIL_DIRECT_API void ringtail_emit_words(const struct ringtail_site* site, uint64_t first,
                                             uint64_t second) RINGTAIL_NOTHROW;

/* For wrappers that record on behalf of the code at `ip`. */
RINGTAIL_DIRECT_API void ringtail_emit_from(const struct ringtail_site* site, const void* staged,
                                            const void* ip) RINGTAIL_NOTHROW;
RINGTAIL_DIRECT_API void ringtail_emit_words_from(const struct ringtail_site* site, uint64_t first,
                                                  uint64_t second, const void* ip) RINGTAIL_NOTHROW;

/* A scoped span between its two events. It may be moved, and ended by any thread. */
struct ringtail_span {
  /* Set by the caller. Its event has the one field duration_ns, of 64 bits and unsigned. */
  const struct ringtail_site* end RINGTAIL_ALIGNED_;
  uint64_t began; /* 0 until ringtail_begin_span has been called */
  uint64_t others[3];
};

/* Records the beginning as ringtail_emit would. Call it if `site` or the span's end is enabled;
 * for a `site` that is not, pass NULL for the first two. */
RINGTAIL_DIRECT_API void ringtail_begin_span(const struct ringtail_site* site, const void* staged,
                                             struct ringtail_span* span) RINGTAIL_NOTHROW;
/* Records the end, unless `began` is 0. Its time less duration_ns is the time of the beginning:
 * exactly in the first four channels that record both, and within microseconds in others. */
RINGTAIL_DIRECT_API void ringtail_end_span(const struct ringtail_span* span) RINGTAIL_NOTHROW;

/* A field's data may be changed by the expression of a later one, so a call site can have it copied
 * at once. `kept` is RINGTAIL_KEPT_WORDS words, of which the first two start as 0. What does not
 * fit there is put in mapped memory, and then the second is not 0 and must be released.
 *
 * ringtail_keep returns the copy of `count` elements of `size` bytes or, if `size` is 0, of text
 * that ends after `count` bytes or at a zero byte. Without memory it returns NULL. */
#define RINGTAIL_KEPT_WORDS 64
RINGTAIL_API const void* ringtail_keep(uint64_t* kept, const void* data, size_t count,
                                       size_t size) RINGTAIL_NOTHROW;
/* The same for a marker's staged argument, if its format takes that one for a string. */
RINGTAIL_API void ringtail_keep_argument(uint64_t* kept, const char* format, uint64_t* arguments,
                                         size_t index) RINGTAIL_NOTHROW;
RINGTAIL_API void ringtail_release_kept(uint64_t overflows) RINGTAIL_NOTHROW;

#ifdef __cplusplus
}
#endif

#include <ringtail/detail/leave.h>

#endif
