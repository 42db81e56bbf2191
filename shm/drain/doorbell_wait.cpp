#include "shm/drain/doorbell_wait.hpp"

#include <algorithm>

#include "protocol/os/system.hpp"

namespace ringtail::drain {

Result<DoorbellWait> DoorbellWait::create() {
  RINGTAIL_LET(fd, ring::create_sealed_memory("ringtail-doorbell", ring::Doorbell::kFileSize));
  RINGTAIL_LET(mapping, ring::Mapping::of(fd.get(), ring::Doorbell::kFileSize));
  return DoorbellWait(share(std::move(fd)), std::move(mapping));
}

void DoorbellWait::sleep(const Sleep& sleep) {
  if (sleep.deadline && sleep.may_poll && writers_have_rung_twice_lately(sleep.after_commands)) {
    poll(*sleep.deadline);
  }
  doorbell().wait(seen_, sleep.deadline, ring::Doorbell::anyone);
  // Acquire: read before looking for work, so that a ring after the look ends the next wait.
  seen_ = doorbell().count.load(std::memory_order_acquire);
}

bool DoorbellWait::writers_have_rung_twice_lately(bool after_commands) {
  constexpr std::uint64_t kBusyGapNs = 25'000'000;
  const std::uint64_t now = monotonic_ns();
  if (std::exchange(last_count_, seen_) != seen_ && !after_commands) {
    busy_until_ = now < last_ring_ + kBusyGapNs ? now + kBusyGapNs : 0;
    last_ring_ = now;
  }
  return now < busy_until_;
}

void DoorbellWait::poll(std::uint64_t deadline) const {
  const std::uint64_t end = std::min(deadline, busy_until_);
  for (std::uint64_t now = monotonic_ns();
       now < end && doorbell().count.load(std::memory_order_relaxed) == seen_;
       now = monotonic_ns()) {
    doorbell().wait(seen_, std::min(end, now + kPollPeriodNs), ring::Doorbell::daemon);
  }
}

}  // namespace ringtail::drain
