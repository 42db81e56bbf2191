#pragma once

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace ringtail::ring {

/// Whether all that a counter counts happens in the kernel, so that the rest is always 0.
inline bool counts_only_in_kernel(std::uint32_t type, std::uint64_t config) {
  return type == PERF_TYPE_SOFTWARE &&
         (config == PERF_COUNT_SW_CONTEXT_SWITCHES || config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

/// Opens a counter of the calling thread, or returns -1. Where the kernel's share may not be
/// counted, it counts the rest, if there is any. Safe in a signal handler.
inline int open_thread_counter(std::uint32_t type, std::uint64_t config) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = type;
  attributes.config = config;
  // Or it would take turns with others for the hardware, and count too little. Without room it now
  // reads as the end of a file.
  attributes.pinned = 1;
  long fd = ::syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd < 0 && !counts_only_in_kernel(type, config)) {
    attributes.exclude_kernel = 1;
    attributes.exclude_hv = 1;
    fd = ::syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  }
  return static_cast<int>(fd);
}

}  // namespace ringtail::ring
