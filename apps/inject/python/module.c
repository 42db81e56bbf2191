/* The module ringtail._native. */

#include "apps/inject/python/definitions.h"
#include "apps/inject/python/span.h"
#include "apps/inject/python/values.h"

/* After Python.h, which must be first. */
#include <ringtail/ids.h>

static bool record_call(const struct call* call) {
  const struct ringtail_definition* definition = NULL;
  if (!find_definition(call, &definition)) {
    return false;
  }
  if (!RINGTAIL_IS_ENABLED(definition)) {
    return true;
  }
  struct values values;
  const bool has_values = make_values(&values, call);
  if (has_values) {
    ringtail_record(definition, values.list, values.count);
  }
  release_values(&values);
  return has_values;
}

static PyObject* record(enum form form, PyObject* arguments, PyObject* keywords) {
  struct call call;
  const bool is_done = read_call(&call, form, arguments, keywords) && record_call(&call);
  release_call(&call);
  if (!is_done) {
    return NULL;
  }
  Py_RETURN_NONE;
}

#define UNUSED __attribute__((unused))

static PyObject* call_event(UNUSED PyObject* module, PyObject* arguments, PyObject* keywords) {
  return record(FORM_EVENT, arguments, keywords);
}

static PyObject* call_begin(UNUSED PyObject* module, PyObject* arguments, PyObject* keywords) {
  return record(FORM_BEGIN, arguments, keywords);
}

static PyObject* call_end(UNUSED PyObject* module, PyObject* arguments, PyObject* keywords) {
  return record(FORM_END, arguments, keywords);
}

static PyObject* call_counter(UNUSED PyObject* module, PyObject* arguments) {
  return record(FORM_COUNTER, arguments, NULL);
}

static PyObject* call_span(UNUSED PyObject* module, PyObject* arguments, PyObject* keywords) {
  return new_span(FORM_SPAN, arguments, keywords);
}

static PyObject* call_work_for(UNUSED PyObject* module, PyObject* arguments) {
  return new_span(FORM_WORK_FOR, arguments, NULL);
}

static PyObject* id_new(UNUSED PyObject* module, UNUSED PyObject* nothing) {
  return PyLong_FromUnsignedLongLong(ringtail_id_new());
}

/* A header comes from outside, so a bad one is no error of the program's. */
static PyObject* id_from_traceparent(UNUSED PyObject* module, PyObject* header) {
  if (header == Py_None) {
    Py_RETURN_NONE;
  }
  PyObject* text = PyUnicode_Check(header) ? encode_text(header) : PyBytes_FromObject(header);
  if (text == NULL) {
    return NULL;
  }
  const uint64_t id = ringtail_id_from_traceparent(PyBytes_AsString(text));
  Py_DECREF(text);
  if (id == 0) {
    Py_RETURN_NONE;
  }
  return PyLong_FromUnsignedLongLong(id);
}

static PyObject* id_to_traceparent(UNUSED PyObject* module, PyObject* object) {
  uint64_t id = 0;
  if (!read_id(object, &id)) {
    return NULL;
  }
  char text[RINGTAIL_TRACEPARENT_SIZE];
  ringtail_id_to_traceparent(id, text);
  return PyUnicode_FromString(text);
}

#define WITH_FIELDS(function) (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

static PyMethodDef functions[] = {
    {"event", WITH_FIELDS(call_event),
     "event(name, level=13, /, **fields)\n--\n\nRecords the event `name`, such as 'shop:order'."},
    {"span", WITH_FIELDS(call_span),
     "span(name, level=13, /, **fields)\n--\n\n"
     "Records a `with` block, or each call of the function that it decorates, as a span."},
    {"begin", WITH_FIELDS(call_begin),
     "begin(name, id, level=13, /, **fields)\n--\n\n"
     "Begins a span that any thread may end, or any process if `id` is from id_new."},
    {"end", WITH_FIELDS(call_end),
     "end(name, id, level=13, /, **fields)\n--\n\nEnds the span with this name and id."},
    {"counter", call_counter, METH_VARARGS,
     "counter(name, value, level=13, /)\n--\n\nRecords a number that changes over time."},
    {"work_for", call_work_for, METH_VARARGS,
     "work_for(id, /)\n--\n\nIn a `with` block of this, the thread works for the span `id`."},
    {"id_new", id_new, METH_NOARGS,
     "id_new()\n--\n\nAn id that is unique across processes and hosts."},
    {"id_from_traceparent", id_from_traceparent, METH_O,
     "id_from_traceparent(header, /)\n--\n\n"
     "The id of the request in a W3C traceparent; None if `header` is not one."},
    {"id_to_traceparent", id_to_traceparent, METH_O,
     "id_to_traceparent(id, /)\n--\n\nA W3C traceparent that stands for `id`."},
    {NULL, NULL, 0, NULL},
};

static bool add_constants(PyObject* module) {
#define CONSTANT(name) {#name, RINGTAIL_##name}
  static const struct {
    const char* name;
    int value;
  } constants[] = {
      CONSTANT(EMERG),          CONSTANT(ALERT),
      CONSTANT(CRIT),           CONSTANT(ERR),
      CONSTANT(WARNING),        CONSTANT(NOTICE),
      CONSTANT(INFO),           CONSTANT(DEBUG_SYSTEM),
      CONSTANT(DEBUG_PROGRAM),  CONSTANT(DEBUG_PROCESS),
      CONSTANT(DEBUG_MODULE),   CONSTANT(DEBUG_UNIT),
      CONSTANT(DEBUG_FUNCTION), CONSTANT(DEBUG_LINE),
      CONSTANT(DEBUG),          CONSTANT(MAX_FIELDS),
  };
  for (size_t i = 0; i < sizeof constants / sizeof *constants; ++i) {
    if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value) != 0) {
      return false;
    }
  }
  return true;
}

RINGTAIL_API PyObject* PyInit__native(void) {
  static PyModuleDef description = {PyModuleDef_HEAD_INIT, .m_name = "ringtail._native",
                                    .m_size = -1, .m_methods = functions};
  PyObject* module = PyModule_Create(&description);
  if (module != NULL &&
      !(add_constants(module) && set_up_definitions(module) && set_up_spans(module))) {
    Py_CLEAR(module);
  }
  return module;
}
