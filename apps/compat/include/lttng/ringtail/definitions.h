/* Included once TRACEPOINT_DEFINE is seen: from there on, each tracepoint is defined as well as
 * declared, and listed in its module. */
#ifndef RINGTAIL_UST_DEFINITIONS_H
#define RINGTAIL_UST_DEFINITIONS_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <lttng/ringtail/declarations.h>

#if __has_attribute(__retain__)
#define RINGTAIL_UST_LISTED \
  __attribute__((__section__("ringtail_ust_tracepoints"), __used__, __retain__))
#else
#define RINGTAIL_UST_LISTED __attribute__((__section__("ringtail_ust_tracepoints"), __used__))
#endif

#undef RINGTAIL_UST_DEFINE
#define RINGTAIL_UST_DEFINE(provider, name, arguments)                                        \
  RINGTAIL_UST_EXTERN RINGTAIL_UST_PROVIDER_VISIBILITY char ringtail_ust_provider_##provider; \
  __attribute__((__weak__)) struct ringtail_ust_tracepoint RINGTAIL_UST_TRACEPOINT(           \
      provider, name) = {{NULL},                                                              \
                         NULL,                                                                \
                         #provider ":" #name,                                                 \
                         RINGTAIL_UST_QUOTE arguments,                                        \
                         RINGTAIL_UST_REQUIRE(ringtail_ust_provider_##provider)};             \
  RINGTAIL_UST_LISTED static struct ringtail_ust_tracepoint* RINGTAIL_UST_NAME(               \
      entry_, provider, name) = &RINGTAIL_UST_TRACEPOINT(provider, name);

/* <lttng/tracepoint.h> makes this NULL for a provider that is loaded later. */
#define RINGTAIL_UST_REQUIRE(provider) &provider

#ifdef __cplusplus
extern "C" {
#endif

/* The section must exist even if no tracepoint follows. */
RINGTAIL_UST_LISTED static struct ringtail_ust_tracepoint* ringtail_ust_no_entry = NULL;
RINGTAIL_HIDDEN_ extern struct ringtail_ust_tracepoint* __start_ringtail_ust_tracepoints[];
RINGTAIL_HIDDEN_ extern struct ringtail_ust_tracepoint* __stop_ringtail_ust_tracepoints[];

RINGTAIL_HIDDEN_
__attribute__((__weak__, __used__)) struct ringtail_ust_module ringtail_ust_this_module = {
    __start_ringtail_ust_tracepoints, __stop_ringtail_ust_tracepoints, NULL};

/* NULL until some provider has brought the library in. */
__attribute__((__weak__)) void ringtail_ust_add_module(struct ringtail_ust_module* module)
    RINGTAIL_NOTHROW;

__attribute__((__constructor__(101), __no_instrument_function__)) static void
ringtail_ust_load_module(void) {
  __asm__ __volatile__(
      ".pushsection .note.ringtail.ust,\"a\",%%note\n"
      ".balign 4\n"
      ".long 9, 4, " RINGTAIL_CALL_(RINGTAIL_UST_QUOTE, RINGTAIL_UST_NOTE_TYPE) "\n"
      ".asciz \"" RINGTAIL_UST_NOTE_NAME "\"\n"
      ".balign 4\n"
      ".long " RINGTAIL_SYMBOL_OPERAND_ " - .\n"
      ".popsection" : : RINGTAIL_SYMBOL_CONSTRAINT_(&ringtail_ust_this_module));
  if (ringtail_ust_add_module != NULL) {
    ringtail_ust_add_module(&ringtail_ust_this_module);
  }
}

__attribute__((__destructor__(101), __no_instrument_function__)) static void
ringtail_ust_unload_module(void) {
  if (ringtail_ust_this_module.remove != NULL) {
    ringtail_ust_this_module.remove(&ringtail_ust_this_module);
  }
}

#ifdef __cplusplus
}
#endif

#include <ringtail/detail/leave.h>

#endif
