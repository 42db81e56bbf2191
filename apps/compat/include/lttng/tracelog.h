/* printf-style events with a log level: "lttng_ust_tracelog:LEVEL", with the fields `line`, `file`,
 * `func` and `msg`. */
#ifndef RINGTAIL_UST_TRACELOG_H
#define RINGTAIL_UST_TRACELOG_H

#pragma GCC system_header

#include <lttng/tracepoint.h>

#define lttng_ust_tracelog(level, ...) \
  RINGTAIL_UST_TRACELOG(ringtail_ust_tracelog, level, __VA_ARGS__)
#define lttng_ust_vtracelog(level, format, arguments) \
  RINGTAIL_UST_TRACELOG(ringtail_ust_vtracelog, level, format, arguments)

#define RINGTAIL_UST_TRACELOG(function, level, ...)                            \
  do {                                                                         \
    enum { ringtail_ust_level = (level) };                                     \
    RINGTAIL_CHECK_SITE_(ringtail_ust_level, 0);                               \
    if (RINGTAIL_IS_ARMED_(ringtail_ust_tracelog_sites[ringtail_ust_level])) { \
      function(ringtail_ust_level, __FILE__, __LINE__, __func__, __VA_ARGS__); \
      __asm__ __volatile__("");                                                \
    }                                                                          \
  } while (0)

#ifdef RINGTAIL_UST_LEGACY_H
#define tracelog(...) lttng_ust_tracelog(__VA_ARGS__)
#define vtracelog(...) lttng_ust_vtracelog(__VA_ARGS__)
#endif

__attribute__((__constructor__(101), __no_instrument_function__)) static void
ringtail_ust_load_tracelog(void) {
  ringtail_ust_add_tracelog();
}

#endif
