#pragma once

#include <sys/resource.h>

#include <algorithm>

namespace ringtail {

/// Whether `fd` is among the last that the process may have, which the daemon keeps for its files
/// and clients. The kernel gives out the lowest free number, so all below it are in use.
inline bool is_reserved_descriptor(int fd) {
  constexpr rlim_t kMostReserved = 1024;
  rlimit limit{};
  return ::getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
         static_cast<rlim_t>(fd) >= limit.rlim_cur - std::min(limit.rlim_cur / 4, kMostReserved);
}

}  // namespace ringtail
