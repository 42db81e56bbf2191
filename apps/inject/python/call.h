/* One call from Python, as the name, level and fields of an event. */
#pragma once

#include <Python.h>
#include <ringtail/dynamic.h>
#include <stdbool.h>

/* One more than an event may have, so that libringtail is the one to refuse it. */
enum { FIELD_ROOM = RINGTAIL_MAX_FIELDS + 1 };

enum form { FORM_EVENT, FORM_SPAN, FORM_BEGIN, FORM_END, FORM_COUNTER, FORM_WORK_FOR };

enum kind { KIND_SIGNED, KIND_UNSIGNED, KIND_FLOAT, KIND_BOOL, KIND_STRING, KIND_BYTES };

/* It owns a reference to each of its objects. */
struct call {
  enum form form;
  PyObject* name;
  int level;
  /* The first value of a beginning, an end or work for a span. It is not among `count`. */
  bool has_id;
  uint64_t id;
  size_t count;
  PyObject* names[FIELD_ROOM];
  PyObject* objects[FIELD_ROOM];
  unsigned char kinds[FIELD_ROOM];
};

/* Reads `(name, [id or value,] [level])`, or the id alone for FORM_WORK_FOR, and the fields of
 * `keywords`, which may be NULL. Like every function here that returns a bool, it sets an exception
 * if it returns false. Either way, `call` must be released. */
bool read_call(struct call* call, enum form form, PyObject* arguments, PyObject* keywords);
void copy_call(struct call* copy, const struct call* call);
void release_call(struct call* call);

bool read_id(PyObject* object, uint64_t* id);
