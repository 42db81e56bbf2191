// Like cyg_profile.cpp, without what a reader can work out from a trace that lost nothing.

#include <ringtail/ringtail.h>

extern "C" RINGTAIL_API void __cyg_profile_func_enter(void* function, void* /*call_site*/) {
  RINGTAIL_EVENT_AT(RINGTAIL_DEBUG_FUNCTION, lttng_ust_cyg_profile_fast, func_entry,
                    (addr, function));
}

extern "C" RINGTAIL_API void __cyg_profile_func_exit(void* /*function*/, void* /*call_site*/) {
  RINGTAIL_EVENT_AT(RINGTAIL_DEBUG_FUNCTION, lttng_ust_cyg_profile_fast, func_exit);
}
