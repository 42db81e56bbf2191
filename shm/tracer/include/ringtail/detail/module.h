/* How the call sites of an executable or shared library become known to libringtail. */
#ifndef RINGTAIL_DETAIL_MODULE_H
#define RINGTAIL_DETAIL_MODULE_H

#include <ringtail/detail/language.h>

/* Lists an event in the module's table, and adds no instruction. A section attribute would not
 * do: GCC ignores it in templates and reports conflicts in inline functions. The flag R keeps the
 * table under --gc-sections. */
#define RINGTAIL_LIST_EVENT_(event)                      \
  __asm__ __volatile__ __inline__(                       \
      ".pushsection ringtail_events,\"aR\",%%progbits\n" \
      ".balign 4\n"                                      \
      ".long " RINGTAIL_SYMBOL_OPERAND_                  \
      " - .\n"                                           \
      ".popsection"                                      \
      :                                                  \
      : RINGTAIL_SYMBOL_CONSTRAINT_(&(event)))

#ifdef __cplusplus
extern "C" {
#endif

/* Defined by the linker, unless the module has no call site. */
extern const int32_t __start_ringtail_events[] RINGTAIL_HIDDEN_ __attribute__((__weak__));
extern const int32_t __stop_ringtail_events[] RINGTAIL_HIDDEN_ __attribute__((__weak__));

/* Weak, so that a module keeps one copy of each. Priority 101 is the first that programs may use:
 * the events of their own constructors and destructors are recorded. */
RINGTAIL_HIDDEN_ __attribute__((__weak__, __constructor__(101), __no_instrument_function__)) void
ringtail_detail_load_module(void);
RINGTAIL_HIDDEN_ __attribute__((__weak__, __destructor__(101), __no_instrument_function__)) void
ringtail_detail_unload_module(void);

void ringtail_detail_load_module(void) {
  if (__start_ringtail_events != RINGTAIL_NULL_) {
    ringtail_add_module(__start_ringtail_events, __stop_ringtail_events);
  }
}

void ringtail_detail_unload_module(void) {
  if (__start_ringtail_events != RINGTAIL_NULL_) {
    ringtail_remove_module(__start_ringtail_events);
  }
}

#ifdef __cplusplus
}
#endif

#endif
