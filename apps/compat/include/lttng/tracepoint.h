/* LTTng-UST's provider and call site macros, recording through Ringtail.
 *
 * There is no include guard: TRACEPOINT_DEFINE may be set between two inclusions. These headers
 * count as system ones, as LTTng's do where they are installed, so they add no warning to a build.
 */

#pragma GCC system_header

#include <lttng/ringtail/declarations.h>
#include <lttng/ringtail/fields.h>
#include <lttng/ust-version.h>

#if !defined(LTTNG_UST_COMPAT_API_VERSION) || LTTNG_UST_COMPAT_API_VERSION == 0
#include <lttng/ringtail/legacy.h>
#endif

#ifndef RINGTAIL_UST_TRACEPOINT_H
#define RINGTAIL_UST_TRACEPOINT_H
/* Providers use these without including them. */
#pragma GCC visibility push(default)
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#pragma GCC visibility pop
#endif

#if defined(LTTNG_UST_TRACEPOINT_DEFINE) || defined(TRACEPOINT_DEFINE)
#include <lttng/ringtail/definitions.h>
#if defined(LTTNG_UST_TRACEPOINT_PROBE_DYNAMIC_LINKAGE) || defined(TRACEPOINT_PROBE_DYNAMIC_LINKAGE)
#undef RINGTAIL_UST_REQUIRE
#define RINGTAIL_UST_REQUIRE(provider) NULL
#endif
#endif
