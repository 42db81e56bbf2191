#include "apps/inject/python/call.h"

static const char* const USAGES[] = {
    [FORM_EVENT] = "event(name[, level], **fields)",
    [FORM_SPAN] = "span(name[, level], **fields)",
    [FORM_BEGIN] = "begin(name, id[, level], **fields)",
    [FORM_END] = "end(name, id[, level], **fields)",
    [FORM_COUNTER] = "counter(name, value[, level])",
    [FORM_WORK_FOR] = "work_for(id)",
};

static enum kind kind_of_integer(PyObject* integer) {
  int overflow = 0;
  PyLong_AsLongLongAndOverflow(integer, &overflow);
  if (overflow == 0) {
    return KIND_SIGNED;
  }
  if (PyLong_AsUnsignedLongLong(integer) == ULLONG_MAX && PyErr_Occurred()) {
    PyErr_Clear();
    return KIND_STRING;
  }
  return KIND_UNSIGNED;
}

/* The stable ABI shows the slots of NumPy's numbers, and of other static types, only so. */
static bool has_method(PyObject* object, const char* name) {
  return PyObject_HasAttrString((PyObject*)Py_TYPE(object), name) != 0;
}

static enum kind kind_of(PyObject* object) {
  if (PyLong_CheckExact(object)) {
    return kind_of_integer(object);
  }
  if (PyUnicode_CheckExact(object) || object == Py_None) {
    return KIND_STRING;
  }
  if (PyBool_Check(object)) {
    return KIND_BOOL;
  }
  if (PyFloat_Check(object)) {
    return KIND_FLOAT;
  }
  if (PyBytes_Check(object) || PyByteArray_Check(object)) {
    return KIND_BYTES;
  }
  PyObject* integer = PyNumber_Index(object);
  if (integer == NULL) {
    PyErr_Clear();
    return KIND_STRING;
  }
  const enum kind kind = kind_of_integer(integer);
  Py_DECREF(integer);
  return kind;
}

static void add_field(struct call* call, PyObject* name, PyObject* object) {
  const size_t index = call->count++;
  Py_INCREF(name);
  Py_INCREF(object);
  call->names[index] = name;
  call->objects[index] = object;
  call->kinds[index] = (unsigned char)kind_of(object);
}

static bool read_counter(struct call* call, PyObject* object) {
  add_field(call, Py_None, object);
  enum kind kind = PyBool_Check(object) ? KIND_SIGNED : call->kinds[0];
  if (kind == KIND_STRING && has_method(object, "__float__")) {
    kind = KIND_FLOAT;
  }
  if (kind == KIND_STRING || kind == KIND_BYTES) {
    PyErr_Format(PyExc_TypeError, "a counter's value must be a number, not %R", Py_TYPE(object));
    return false;
  }
  call->kinds[0] = (unsigned char)kind;
  return true;
}

static bool read_level(PyObject* object, int* level) {
  int overflow = 0;
  const long number = PyLong_Check(object) ? PyLong_AsLongAndOverflow(object, &overflow) : -1;
  if (number < RINGTAIL_EMERG || number > RINGTAIL_DEBUG) {
    PyErr_Format(PyLong_Check(object) ? PyExc_ValueError : PyExc_TypeError,
                 "%R is not a level such as ringtail.WARNING; a field is written name=value",
                 object);
    return false;
  }
  *level = (int)number;
  return true;
}

bool read_id(PyObject* object, uint64_t* id) {
  if (!PyLong_Check(object)) {
    PyErr_Format(PyExc_TypeError, "an id must be an int, not %R", Py_TYPE(object));
    return false;
  }
  if (kind_of_integer(object) == KIND_STRING) {
    PyErr_SetString(PyExc_OverflowError, "an id must fit in 64 bits");
    return false;
  }
  *id = PyLong_AsUnsignedLongLongMask(object);
  return true;
}

bool read_call(struct call* call, enum form form, PyObject* arguments, PyObject* keywords) {
  const bool has_name = form != FORM_WORK_FOR;
  const Py_ssize_t given = PyTuple_Size(arguments);
  call->form = form;
  call->name = has_name && given > 0 ? PyTuple_GetItem(arguments, 0) : Py_None;
  Py_INCREF(call->name);
  call->level = RINGTAIL_DEBUG_LINE;
  call->has_id = form == FORM_BEGIN || form == FORM_END || form == FORM_WORK_FOR;
  call->count = 0;

  const Py_ssize_t needed = has_name + (call->has_id || form == FORM_COUNTER);
  if (given < needed || given > needed + has_name || (has_name && !PyUnicode_Check(call->name))) {
    PyErr_Format(PyExc_TypeError, "expected ringtail.%s%s", USAGES[form],
                 has_name ? ", where name is a str" : "");
    return false;
  }
  if ((call->has_id && !read_id(PyTuple_GetItem(arguments, needed - 1), &call->id)) ||
      (form == FORM_COUNTER && !read_counter(call, PyTuple_GetItem(arguments, 1))) ||
      (given > needed && !read_level(PyTuple_GetItem(arguments, needed), &call->level))) {
    return false;
  }
  PyObject* name = NULL;
  PyObject* object = NULL;
  for (Py_ssize_t place = 0; keywords != NULL && call->count < FIELD_ROOM &&
                             PyDict_Next(keywords, &place, &name, &object);) {
    add_field(call, name, object);
  }
  return true;
}

void copy_call(struct call* copy, const struct call* call) {
  *copy = *call;
  Py_INCREF(call->name);
  for (size_t i = 0; i < call->count; ++i) {
    Py_INCREF(call->names[i]);
    Py_INCREF(call->objects[i]);
  }
}

void release_call(struct call* call) {
  Py_DECREF(call->name);
  for (size_t i = 0; i < call->count; ++i) {
    Py_DECREF(call->names[i]);
    Py_DECREF(call->objects[i]);
  }
}
