/* The context manager that `span` and `work_for` return. */
#pragma once

#include "apps/inject/python/call.h"

/* Adds the type Span to the module. */
bool set_up_spans(PyObject* module);

PyObject* new_span(enum form form, PyObject* arguments, PyObject* keywords);
