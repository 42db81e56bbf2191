/* Probes: a program's own callbacks on its markers and events. They need no daemon.
 *
 * Functions that return int give 0 or a negated errno. Called from a probe or a context callback,
 * all but the ringtail_hit functions fail with EDEADLK. */
#ifndef RINGTAIL_PROBE_H
#define RINGTAIL_PROBE_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <ringtail/abi.h>
#include <ringtail/value.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One pass through a call site; valid until the probe returns. */
struct ringtail_hit;

/* Runs on the thread that passes the call site. It must return, and must not fork or load or
 * unload a library. */
typedef void (*ringtail_probe)(void* data, const struct ringtail_hit* hit);

RINGTAIL_API const char* ringtail_hit_name(const struct ringtail_hit* hit) RINGTAIL_NOTHROW;
RINGTAIL_API const void* ringtail_hit_address(const struct ringtail_hit* hit) RINGTAIL_NOTHROW;
RINGTAIL_API size_t ringtail_hit_field_count(const struct ringtail_hit* hit) RINGTAIL_NOTHROW;
/* Beyond the last field, these give NULL and RINGTAIL_VALUE_NONE. */
RINGTAIL_API const char* ringtail_hit_field_name(const struct ringtail_hit* hit,
                                                 size_t index) RINGTAIL_NOTHROW;
RINGTAIL_API struct ringtail_value ringtail_hit_field(const struct ringtail_hit* hit,
                                                      size_t index) RINGTAIL_NOTHROW;

/* Attaches to every call site called `name` ("provider:event"), loaded now or later. `format` is
 * what the probe expects, as in ringtail_site_info, or NULL for anything. Fails with EINVAL if a
 * loaded site or another probe has another format, and with EEXIST if this probe is already
 * attached there with this data. */
RINGTAIL_API int ringtail_probe_attach(const char* name, const char* format, ringtail_probe probe,
                                       void* data) RINGTAIL_NOTHROW;

/* Detach every attachment of `probe`, or every one with `data`, from `name` (NULL: from all).
 * They fail with ENOENT if there is none. Once they return, those probes are not running. */
RINGTAIL_API int ringtail_probe_detach(const char* name, ringtail_probe probe) RINGTAIL_NOTHROW;
RINGTAIL_API int ringtail_probe_detach_data(const char* name, const void* data) RINGTAIL_NOTHROW;

/* Fetches the data of attachment number `index` of `probe` to `name`; ENOENT if there is none. */
RINGTAIL_API int ringtail_probe_data(const char* name, ringtail_probe probe, size_t index,
                                     void** data) RINGTAIL_NOTHROW;

/* 1 if a probe or a session has enabled a call site called `name`, 0 if not. */
RINGTAIL_API int ringtail_is_enabled(const char* name) RINGTAIL_NOTHROW;

/* Members are only ever added. */
struct ringtail_site_info {
  const char* name RINGTAIL_ALIGNED_;
  /* A marker's format, or an event's fields in the form "id: int32, item: string". */
  const char* format;
  int level;
  int is_marker;
  int enabled;
  /* Probes attached to this name that are not called here, since they expect another format. */
  int mismatched_probes;
};

/* May call any function in this header. */
typedef void (*ringtail_site_visitor)(void* data, const struct ringtail_site_info* site);

/* Visits every loaded call site. */
RINGTAIL_API int ringtail_for_each_site(ringtail_site_visitor visitor, void* data) RINGTAIL_NOTHROW;

/* Visits each call site that is loaded from now on, before its library's constructors run. Once
 * unwatching returns, the visitor is not running on another thread. */
RINGTAIL_API int ringtail_watch_sites(ringtail_site_visitor visitor, void* data) RINGTAIL_NOTHROW;
RINGTAIL_API int ringtail_unwatch_sites(ringtail_site_visitor visitor, void* data) RINGTAIL_NOTHROW;

#ifdef __cplusplus
}
#endif

#include <ringtail/detail/leave.h>

#endif
