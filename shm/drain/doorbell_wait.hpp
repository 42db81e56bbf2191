#pragma once

#include <cstdint>
#include <optional>

#include "protocol/os/unique_fd.hpp"
#include "shm/ring/doorbell.hpp"
#include "shm/ring/shared_memory.hpp"

namespace ringtail::drain {

/// How the drain thread sleeps: on a doorbell that traced programs ring too.
class DoorbellWait {
 public:
  /// Waking a thread on another CPU costs a writer microseconds. So while writers with room to
  /// spare ring often, the thread looks at the doorbell at this period and they wake nobody.
  static constexpr std::uint64_t kPollPeriodNs = 1'000'000;

  static Result<DoorbellWait> create();

  /// Any thread may call these two.
  const SharedFd& fd() const { return fd_; }
  void ring() const { doorbell().ring(ring::Doorbell::daemon); }

  struct Sleep {
    /// On CLOCK_MONOTONIC.
    std::optional<std::uint64_t> deadline;
    /// The writers can do with an answer after `kPollPeriodNs`.
    bool may_poll = false;
    /// The last ring was the daemon's own.
    bool after_commands = false;
  };
  /// Returns at once if the doorbell has been rung since it last returned.
  void sleep(const Sleep& sleep);

 private:
  DoorbellWait(SharedFd fd, ring::Mapping mapping)
      : fd_(std::move(fd)), mapping_(std::move(mapping)) {}

  ring::Doorbell& doorbell() const { return *reinterpret_cast<ring::Doorbell*>(mapping_.data()); }
  bool writers_have_rung_twice_lately(bool after_commands);
  void poll(std::uint64_t deadline) const;

  SharedFd fd_;
  ring::Mapping mapping_;
  std::uint32_t seen_ = 0;
  std::uint32_t last_count_ = 0;
  std::uint64_t last_ring_ = 0;
  std::uint64_t busy_until_ = 0;
};

}  // namespace ringtail::drain
