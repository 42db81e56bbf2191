/* A value whose type is known only at run time, as probes and application contexts pass it. */
#ifndef RINGTAIL_VALUE_H
#define RINGTAIL_VALUE_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <stddef.h>
#include <stdint.h>

enum RINGTAIL_INT_SIZED_(ringtail_value_kind) {
  RINGTAIL_VALUE_NONE,
  RINGTAIL_VALUE_SIGNED,
  RINGTAIL_VALUE_UNSIGNED,
  RINGTAIL_VALUE_FLOAT,
  RINGTAIL_VALUE_STRING,
  RINGTAIL_VALUE_ELEMENTS
};

struct ringtail_value {
  enum ringtail_value_kind kind;
  union {
    int64_t signed_integer;
    uint64_t unsigned_integer;
    double floating;
    const char* string;
    const void* elements;
  } as RINGTAIL_ALIGNED_;
  /* Given to probes: the bytes in a string, which may lack a final zero byte, or the elements in
   * an array or sequence and the size of each. */
  size_t count;
  size_t element_size;
};

#include <ringtail/detail/leave.h>

#endif
