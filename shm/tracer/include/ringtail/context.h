/* Application contexts: values that a program supplies for $app.PROVIDER:NAME. */
#ifndef RINGTAIL_CONTEXT_H
#define RINGTAIL_CONTEXT_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <ringtail/abi.h>
#include <ringtail/value.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sets `value`, which starts as RINGTAIL_VALUE_NONE, for the context called `name`. It runs on the
 * recording thread, perhaps in a signal handler, and must not record events. A string ends with a
 * zero byte and must stay valid until the event is recorded. */
typedef void (*ringtail_context_callback)(void* data, const char* name,
                                          struct ringtail_value* value);

/* Both return 0 or a negated errno: EINVAL, EEXIST or ENOENT, ENOMEM, or EDEADLK when called from
 * a probe or a context callback. Once removal returns, the callback is not running. */
RINGTAIL_API int ringtail_context_add(const char* provider, ringtail_context_callback callback,
                                      void* data) RINGTAIL_NOTHROW;
RINGTAIL_API int ringtail_context_remove(const char* provider) RINGTAIL_NOTHROW;

#ifdef __cplusplus
}
#endif

#include <ringtail/detail/leave.h>

#endif
