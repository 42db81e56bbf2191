#include "apps/inject/python/span.h"

#include "apps/inject/python/definitions.h"
#include "apps/inject/python/values.h"

/* All that a span knows is in its object, and nothing in its thread, so tasks may interleave. */
struct span {
  PyObject head;
  struct call call;
  bool is_open;
  struct ringtail_span state;
};

static PyTypeObject* span_type;

PyObject* new_span(enum form form, PyObject* arguments, PyObject* keywords) {
  struct span* span = PyObject_GC_New(struct span, span_type);
  if (span == NULL) {
    return NULL;
  }
  span->is_open = false;
  if (!read_call(&span->call, form, arguments, keywords)) {
    Py_DECREF(&span->head);
    return NULL;
  }
  PyObject_GC_Track(span);
  return &span->head;
}

static bool begin_span(struct span* span) {
  const struct ringtail_definition* definition = NULL;
  if (!find_definition(&span->call, &definition)) {
    return false;
  }
  if (!RINGTAIL_IS_ENABLED(definition)) {
    ringtail_enter(NULL, NULL, 0, &span->state);
    return true;
  }
  struct values values;
  const bool has_values = make_values(&values, &span->call);
  if (has_values) {
    ringtail_enter(definition, values.list, values.count, &span->state);
  }
  release_values(&values);
  return has_values;
}

static PyObject* enter_span(PyObject* self, PyObject* unused) {
  (void)unused;
  struct span* span = (struct span*)self;
  if (span->is_open) {
    PyErr_SetString(PyExc_RuntimeError, "this span is already open; make one for each `with`");
    return NULL;
  }
  /* First, since other threads may run while it begins. */
  span->is_open = true;
  if (!begin_span(span)) {
    span->is_open = false;
    return NULL;
  }
  Py_INCREF(self);
  return self;
}

static PyObject* exit_span(PyObject* self, PyObject* exception) {
  (void)exception;
  struct span* span = (struct span*)self;
  if (span->is_open) {
    span->is_open = false;
    ringtail_leave(&span->state);
  }
  Py_RETURN_NONE;
}

static PyObject* copy_span(PyObject* self, PyObject* unused) {
  (void)unused;
  struct span* copy = PyObject_GC_New(struct span, span_type);
  if (copy != NULL) {
    copy->is_open = false;
    copy_call(&copy->call, &((struct span*)self)->call);
    PyObject_GC_Track(copy);
  }
  return (PyObject*)copy;
}

static PyObject* decorate(PyObject* self, PyObject* arguments, PyObject* keywords) {
  static char* names[] = {"function", NULL};
  PyObject* function = NULL;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O:span", names, &function)) {
    return NULL;
  }
  PyObject* decorators = PyImport_ImportModule("ringtail._decorators");
  PyObject* decorated =
      decorators != NULL ? PyObject_CallMethod(decorators, "within", "OO", self, function) : NULL;
  Py_XDECREF(decorators);
  return decorated;
}

static int traverse_span(PyObject* self, visitproc visit, void* arg) {
  const struct call* call = &((struct span*)self)->call;
  for (size_t i = 0; i < call->count; ++i) {
    Py_VISIT(call->objects[i]);
  }
  return 0;
}

static void free_span(PyObject* self) {
  PyObject_GC_UnTrack(self);
  release_call(&((struct span*)self)->call);
  /* From 3.8 on an object holds a reference to its type. It is not given back, since the same code
   * runs on earlier versions, and the type lasts as long as the process. */
  PyObject_GC_Del(self);
}

static PyObject* refuse_construction(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  (void)type;
  (void)arguments;
  (void)keywords;
  PyErr_SetString(PyExc_TypeError, "a Span is made by ringtail.span or ringtail.work_for");
  return NULL;
}

bool set_up_spans(PyObject* module) {
  static PyMethodDef methods[] = {
      {"__enter__", enter_span, METH_NOARGS, NULL},
      {"__exit__", exit_span, METH_VARARGS, NULL},
      {"__copy__", copy_span, METH_NOARGS, NULL},
      {NULL, NULL, 0, NULL},
  };
  /* Python takes functions as void*, which ISO C does not allow. */
  PyType_Slot slots[] = {
      {Py_tp_doc, "A context manager, and a decorator, that records a span."},
      {Py_tp_methods, methods},
      {Py_tp_new, __extension__(void*) refuse_construction},
      {Py_tp_call, __extension__(void*) decorate},
      {Py_tp_traverse, __extension__(void*) traverse_span},
      {Py_tp_dealloc, __extension__(void*) free_span},
      {0, NULL},
  };
  PyType_Spec specification = {"ringtail.Span", sizeof(struct span), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, slots};
  span_type = (PyTypeObject*)PyType_FromSpec(&specification);
  return span_type != NULL && PyObject_SetAttrString(module, "Span", (PyObject*)span_type) == 0;
}
