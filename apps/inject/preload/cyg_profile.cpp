// Records the entries and exits of functions compiled with -finstrument-functions.

#include <ringtail/ringtail.h>

extern "C" RINGTAIL_API void __cyg_profile_func_enter(void* function, void* call_site) {
  RINGTAIL_EVENT_AT(RINGTAIL_DEBUG_FUNCTION, lttng_ust_cyg_profile, func_entry, (addr, function),
                    (call_site, call_site));
}

extern "C" RINGTAIL_API void __cyg_profile_func_exit(void* function, void* call_site) {
  RINGTAIL_EVENT_AT(RINGTAIL_DEBUG_FUNCTION, lttng_ust_cyg_profile, func_exit, (addr, function),
                    (call_site, call_site));
}
