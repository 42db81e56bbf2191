// The rest of what LTTng's libraries export, which Ringtail does not do.
//
// A program that needs any of it as it starts is run with LTTng's own libraries; symbol_check.cpp
// knows these by their being weak. They are for a library that is loaded later, which would
// otherwise fail to load. Each does no harm, and has the sessions say what was ignored.

#include <lttng/ust-clock.h>
#include <lttng/ust-error.h>

#include <cstdlib>
#include <cstring>

#include "shm/tracer/hosted_events.hpp"

#define RINGTAIL_LACKING [[gnu::weak]] RINGTAIL_API

extern "C" {

int lttng_ust_tracepoint_provider_register(const char* provider, const char* event,
                                           void (*function)(), void* data, const char* signature);
int lttng_ust_tracepoint_provider_unregister(const char* provider, const char* event,
                                             void (*function)(), void* data);

#define RINGTAIL_CLOCK_CALLBACK(name)                         \
  static lttng_ust_clock_##name##_function clock_##name;      \
  RINGTAIL_LACKING int lttng_ust_trace_clock_set_##name##_cb( \
      lttng_ust_clock_##name##_function given) {              \
    clock_##name = given;                                     \
    return 0;                                                 \
  }                                                           \
  RINGTAIL_LACKING int lttng_ust_trace_clock_get_##name##_cb( \
      lttng_ust_clock_##name##_function* known) {             \
    *known = clock_##name;                                    \
    return 0;                                                 \
  }
RINGTAIL_CLOCK_CALLBACK(read64)
RINGTAIL_CLOCK_CALLBACK(freq)
RINGTAIL_CLOCK_CALLBACK(uuid)
RINGTAIL_CLOCK_CALLBACK(name)
RINGTAIL_CLOCK_CALLBACK(description)

RINGTAIL_LACKING int lttng_ust_enable_trace_clock_override() {
  ringtail_add_fault("its own clock for LTTng is ignored");
  return 0;
}

RINGTAIL_LACKING int lttng_ust_getcpu_override(int (* /*getcpu*/)()) {
  ringtail_add_fault("its own getcpu for LTTng is ignored");
  return 0;
}

RINGTAIL_LACKING void* lttng_ust_context_provider_register(void* provider) {
  ringtail_add_fault("its contexts for LTTng are not recorded");
  return provider;
}
RINGTAIL_LACKING void lttng_ust_context_provider_unregister(void* /*registered*/) {}

RINGTAIL_LACKING const char* lttng_ust_strerror(int code) {
  return std::abs(code) < LTTNG_UST_ERR ? std::strerror(std::abs(code)) : "Error of LTTng-UST";
}

// By these, LTTng's own liblttng-ust.so.1 works on top of our other two libraries.

RINGTAIL_LACKING const void* lttng_ust_trace_clock = nullptr;
RINGTAIL_LACKING int (*lttng_ust_get_cpu_sym)() = nullptr;

RINGTAIL_LACKING void lttng_ust_tp_init() {
  ringtail_add_fault(
      "it has loaded LTTng's own liblttng-ust.so.1, whose providers are not recorded");
}
RINGTAIL_LACKING void lttng_ust_tp_exit() {}
RINGTAIL_LACKING void lttng_ust_tp_probe_prune_release_queue() {}

RINGTAIL_LACKING int lttng_ust_tp_probe_register_queue_release(const char* provider,
                                                               const char* event,
                                                               void (*function)(), void* data,
                                                               const char* signature) {
  return lttng_ust_tracepoint_provider_register(provider, event, function, data, signature);
}

RINGTAIL_LACKING int lttng_ust_tp_probe_unregister_queue_release(const char* provider,
                                                                 const char* event,
                                                                 void (*function)(), void* data) {
  return lttng_ust_tracepoint_provider_unregister(provider, event, function, data);
}

}  // extern "C"
