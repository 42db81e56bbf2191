/* A call's objects as the values that libringtail records. */
#pragma once

#include "apps/inject/python/call.h"

struct values {
  size_t count;
  struct ringtail_value list[FIELD_ROOM + 1];
  /* What `list` points into. */
  size_t held_count;
  PyObject* held[FIELD_ROOM];
};

/* Runs the program's own code for an object that is recorded as its str(). Whatever it returns,
 * `values` must be released. */
bool make_values(struct values* values, const struct call* call);
void release_values(struct values* values);

/* A str as bytes of UTF-8, in which a zero character or a lone surrogate is escaped. */
PyObject* encode_text(PyObject* text);
