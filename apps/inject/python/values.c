#include "apps/inject/python/values.h"

#include <string.h>

PyObject* encode_text(PyObject* text) {
  PyObject* bytes = PyUnicode_AsUTF8String(text);
  if (bytes == NULL) {
    PyErr_Clear();
    bytes = PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace");
  }
  if (bytes == NULL || strlen(PyBytes_AsString(bytes)) == (size_t)PyBytes_Size(bytes)) {
    return bytes;
  }
  PyObject* escaped = PyObject_CallMethod(bytes, "replace", "y#y", "", (Py_ssize_t)1, "\\0");
  Py_DECREF(bytes);
  return escaped;
}

/* An object whose str() fails must not make the program fail only while it is recorded. */
static PyObject* text_of(PyObject* object) {
  PyObject* text = PyObject_Str(object);
  if (text == NULL && PyErr_ExceptionMatches(PyExc_Exception)) {
    PyErr_Clear();
    text = PyUnicode_FromFormat("(str() failed for %R)", Py_TYPE(object));
  }
  PyObject* bytes = text != NULL ? encode_text(text) : NULL;
  Py_XDECREF(text);
  return bytes;
}

static bool add_held(struct values* values, PyObject* bytes, enum ringtail_value_kind kind) {
  if (bytes == NULL) {
    return false;
  }
  values->held[values->held_count++] = bytes;
  values->list[values->count++] = (struct ringtail_value){
      kind, {.string = PyBytes_AsString(bytes)}, (size_t)PyBytes_Size(bytes), 1};
  return true;
}

static bool add_integer(struct values* values, PyObject* object) {
  PyObject* integer = PyNumber_Index(object);
  if (integer == NULL) {
    return false;
  }
  values->list[values->count++] = RINGTAIL_UNSIGNED_VALUE(PyLong_AsUnsignedLongLongMask(integer));
  Py_DECREF(integer);
  return true;
}

static bool add_float(struct values* values, PyObject* object) {
  double number = PyFloat_AsDouble(object);
  if (number == -1 && PyErr_Occurred()) {
    if (!PyErr_ExceptionMatches(PyExc_Exception)) {
      return false;
    }
    PyErr_Clear();
    number = NAN;
  }
  values->list[values->count++] = RINGTAIL_FLOAT_VALUE(number);
  return true;
}

static bool add_value(struct values* values, PyObject* object, enum kind kind) {
  switch (kind) {
    case KIND_FLOAT:
      return add_float(values, object);
    case KIND_STRING:
      return add_held(values, text_of(object), RINGTAIL_VALUE_STRING);
    case KIND_BYTES:
      /* A bytearray is copied, since a later field's str() may resize it. */
      return add_held(values, PyBytes_FromObject(object), RINGTAIL_VALUE_ELEMENTS);
    default:
      return add_integer(values, object);
  }
}

bool make_values(struct values* values, const struct call* call) {
  values->count = 0;
  values->held_count = 0;
  if (call->has_id) {
    values->list[values->count++] = RINGTAIL_UNSIGNED_VALUE(call->id);
  }
  for (size_t i = 0; i < call->count; ++i) {
    if (!add_value(values, call->objects[i], call->kinds[i])) {
      return false;
    }
  }
  return true;
}

void release_values(struct values* values) {
  for (size_t i = 0; i < values->held_count; ++i) {
    Py_DECREF(values->held[i]);
  }
}
