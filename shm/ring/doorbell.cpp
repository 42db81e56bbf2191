#include "shm/ring/doorbell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "protocol/os/host_clock.hpp"
#include "protocol/os/system.hpp"
#include "shm/ring/forbidden_calls.hpp"

namespace ringtail::ring {

void Doorbell::ring(Ringer as) noexcept {
  const KeepErrno keep_errno;
  // Release: whoever sees the new count also sees what was done before the ring.
  count.fetch_add(1, std::memory_order_release);
  if (!system_calls_are_forbidden.load(std::memory_order_relaxed)) {
    ::syscall(SYS_futex, &count, FUTEX_WAKE_BITSET, INT32_MAX, nullptr, nullptr, as);
  }
}

void Doorbell::wait(std::uint32_t seen, std::optional<std::uint64_t> deadline_ns, Ringer awaited) {
  const timespec deadline = local_deadline(deadline_ns.value_or(0));
  ::syscall(SYS_futex, &count, FUTEX_WAIT_BITSET, seen, deadline_ns ? &deadline : nullptr, nullptr,
            awaited);
}

}  // namespace ringtail::ring
