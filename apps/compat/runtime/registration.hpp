#pragma once

#include <lttng/ust-events.h>
#include <ringtail/abi.h>

// LTTng's names for these belong in liblttng-ust.so.1 alone. A program that has found LTTng's own
// by its RPATH must not reach ours through the other two libraries.
extern "C" {
RINGTAIL_API void ringtail_lttng_add_provider(const lttng_ust_probe_desc* provider) noexcept;
RINGTAIL_API void ringtail_lttng_remove_provider(const lttng_ust_probe_desc* provider) noexcept;
}
