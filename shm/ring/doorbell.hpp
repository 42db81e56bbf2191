#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

namespace ringtail::ring {

/// A futex in shared memory by which writers wake a drain thread. It needs no descriptor, which a
/// program could close. It only counts: scribbling on it can cause a wake-up but not prevent one.
struct Doorbell {
  static constexpr std::size_t kFileSize = 4096;

  enum Ringer : std::uint32_t { writer = 1, daemon = 2, anyone = writer | daemon };

  /// Keeps `errno`, and is safe in a signal handler.
  void ring(Ringer as = writer) noexcept;

  /// Returns at once if the count differs from `seen`. Otherwise sleeps until a ring by `awaited`,
  /// or until a CLOCK_MONOTONIC deadline.
  void wait(std::uint32_t seen, std::optional<std::uint64_t> deadline_ns, Ringer awaited);

  std::atomic<std::uint32_t> count;
};

}  // namespace ringtail::ring
