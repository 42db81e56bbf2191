#include "apps/inject/python/definitions.h"

#include <errno.h>
#include <string.h>

#include "apps/inject/python/values.h"

enum { MOST_WARNINGS = 16 };

static const struct ringtail_field FIELDS_BY_KIND[] = {
    [KIND_SIGNED] = RINGTAIL_SIGNED_FIELD(NULL), [KIND_UNSIGNED] = RINGTAIL_UNSIGNED_FIELD(NULL),
    [KIND_FLOAT] = RINGTAIL_FLOAT_FIELD(NULL),   [KIND_BOOL] = RINGTAIL_BOOL_FIELD(NULL),
    [KIND_STRING] = RINGTAIL_STRING_FIELD(NULL), [KIND_BYTES] = RINGTAIL_BYTES_FIELD(NULL),
};

/* The address of each definition, by `key_of`. The global interpreter lock guards these. */
static PyObject* addresses;
static PyObject* refused_warning;
static PyObject* warned_of;

bool set_up_definitions(PyObject* module) {
  addresses = PyDict_New();
  warned_of = PySet_New(NULL);
  refused_warning = PyErr_NewExceptionWithDoc("ringtail.RefusedWarning",
                                              "An event cannot be recorded, and is left out.",
                                              PyExc_RuntimeWarning, NULL);
  return addresses != NULL && warned_of != NULL && refused_warning != NULL &&
         PyObject_SetAttrString(module, "RefusedWarning", refused_warning) == 0;
}

/* A tuple of the name, the names of the fields, and bytes that hold all the rest. */
static PyObject* key_of(const struct call* call) {
  char rest[FIELD_ROOM + 2] = {(char)call->form, (char)call->level};
  memcpy(rest + 2, call->kinds, call->count);
  const Py_ssize_t count = (Py_ssize_t)call->count;
  PyObject* bytes = PyBytes_FromStringAndSize(rest, count + 2);
  PyObject* key = bytes != NULL ? PyTuple_New(count + 2) : NULL;
  if (key == NULL) {
    Py_XDECREF(bytes);
    return NULL;
  }
  PyTuple_SetItem(key, count + 1, bytes);
  for (Py_ssize_t i = 0; i <= count; ++i) {
    PyObject* name = i == 0 ? call->name : call->names[i - 1];
    Py_INCREF(name);
    PyTuple_SetItem(key, i, name);
  }
  return key;
}

static const struct ringtail_definition* define_form(const struct call* call, const char* name,
                                                     const struct ringtail_field* fields,
                                                     struct ringtail_refusal* refusal) {
  switch (call->form) {
    case FORM_SPAN:
      return ringtail_define_span(name, call->level, fields, call->count, refusal);
    case FORM_BEGIN:
      return ringtail_define_begin(name, call->level, fields, call->count, refusal);
    case FORM_END:
      return ringtail_define_end(name, call->level, fields, call->count, refusal);
    case FORM_COUNTER:
      return ringtail_define_counter(name, call->level, fields[0].type, refusal);
    case FORM_WORK_FOR:
      return ringtail_define_work_for(refusal);
    default:
      return ringtail_define_event(name, call->level, fields, call->count, refusal);
  }
}

/* Once for each reason. Beyond the limit every new name is refused, which is one reason. */
static bool warn_of(const struct ringtail_refusal* refusal) {
  const bool is_limit = refusal->code == ENOSPC;
  PyObject* reason = PyBytes_FromString(is_limit ? "" : refusal->message);
  if (reason == NULL) {
    return false;
  }
  const bool is_news =
      PySet_Contains(warned_of, reason) == 0 && (is_limit || PySet_Size(warned_of) < MOST_WARNINGS);
  const bool goes_on =
      !is_news || (PySet_Add(warned_of, reason) == 0 &&
                   PyErr_WarnFormat(refused_warning, 1, "%s", refusal->message) == 0);
  Py_DECREF(reason);
  return goes_on;
}

/* The text of a name, which `held` keeps alive. None stands where a form has no name. */
static const char* hold_name(PyObject* held, PyObject* name) {
  if (name == Py_None) {
    return "";
  }
  PyObject* bytes = encode_text(name);
  const bool is_held = bytes != NULL && PyList_Append(held, bytes) == 0;
  Py_XDECREF(bytes);
  return is_held ? PyBytes_AsString(bytes) : NULL;
}

static bool define(const struct call* call, PyObject* held,
                   const struct ringtail_definition** definition) {
  struct ringtail_field fields[FIELD_ROOM] = {0};
  for (size_t i = 0; i < call->count; ++i) {
    fields[i] = FIELDS_BY_KIND[call->kinds[i]];
    fields[i].name = hold_name(held, call->names[i]);
    if (fields[i].name == NULL) {
      return false;
    }
  }
  const char* name = hold_name(held, call->name);
  if (name == NULL) {
    return false;
  }
  struct ringtail_refusal refusal;
  /* Other threads run while this one waits for the daemon. */
  PyThreadState* thread = PyEval_SaveThread();
  *definition = define_form(call, name, fields, &refusal);
  PyEval_RestoreThread(thread);
  return *definition != NULL || warn_of(&refusal);
}

static bool define_and_remember(const struct call* call, PyObject* key,
                                const struct ringtail_definition** definition) {
  PyObject* held = PyList_New(0);
  const bool goes_on = held != NULL && define(call, held, definition);
  Py_XDECREF(held);
  if (!goes_on || *definition == NULL) {
    return goes_on;
  }
  PyObject* address = PyLong_FromVoidPtr((void*)*definition);
  const bool is_remembered = address != NULL && PyDict_SetItem(addresses, key, address) == 0;
  Py_XDECREF(address);
  return is_remembered;
}

bool find_definition(const struct call* call, const struct ringtail_definition** definition) {
  PyObject* key = key_of(call);
  if (key == NULL) {
    return false;
  }
  PyObject* address = PyDict_GetItemWithError(addresses, key);
  if (address != NULL) {
    *definition = PyLong_AsVoidPtr(address);
  }
  const bool is_found =
      address != NULL || (!PyErr_Occurred() && define_and_remember(call, key, definition));
  Py_DECREF(key);
  return is_found;
}
