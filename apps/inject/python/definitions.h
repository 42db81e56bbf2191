/* Finds the event type of a call, and defines it at its first use. */
#pragma once

#include "apps/inject/python/call.h"

/* Also adds RefusedWarning to the module. */
bool set_up_definitions(PyObject* module);

/* If libringtail refuses it, `definition` is NULL and the program is warned. */
bool find_definition(const struct call* call, const struct ringtail_definition** definition);
