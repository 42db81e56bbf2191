/* Ids for RINGTAIL_BEGIN, RINGTAIL_END and RINGTAIL_WORK_FOR that hold across processes and hosts.
 * <ringtail/ringtail.h> includes this. These functions work whether or not a session records, take
 * no lock, allocate nothing, and are safe in a signal handler. */
#ifndef RINGTAIL_IDS_H
#define RINGTAIL_IDS_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <ringtail/detail/language.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The bytes of a W3C traceparent, with the zero byte that ends it. */
#define RINGTAIL_TRACEPARENT_SIZE 56

#ifndef RINGTAIL_DISABLE

/* An id that is not 0 and that no other call gives, in this process or, but for a chance of one in
 * 2^60 for any two ids, in another. Its top four bits are 0xb. */
RINGTAIL_API uint64_t ringtail_id_new(void) RINGTAIL_NOTHROW;

/* The id of the request that a traceparent header belongs to, which comes from its trace-id and so
 * is the same at every hop. 0 if `text` is NULL or is no traceparent. */
RINGTAIL_API uint64_t ringtail_id_from_traceparent(const char* text) RINGTAIL_NOTHROW;

/* Writes a traceparent, of RINGTAIL_TRACEPARENT_SIZE bytes, from which the function above gives
 * `id` back if that came from one of these two. To continue a trace that began elsewhere, pass its
 * own header on instead: an id holds only 60 of a trace-id's 128 bits. */
RINGTAIL_API void ringtail_id_to_traceparent(uint64_t id, char* text) RINGTAIL_NOTHROW;

#else

/* With nothing to record there are no ids, and the header is empty. */
RINGTAIL_INLINE_ uint64_t ringtail_id_new(void) { return 0; }
RINGTAIL_INLINE_ uint64_t ringtail_id_from_traceparent(const char* text) {
  (void)text;
  return 0;
}
RINGTAIL_INLINE_ void ringtail_id_to_traceparent(uint64_t id, char* text) {
  (void)id;
  text[0] = 0;
}

#endif

#ifdef __cplusplus
}
#endif

#include <ringtail/detail/leave.h>

#endif
