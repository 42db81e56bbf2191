#pragma once

#include <cstdint>
#include <map>

#include "shm/kernel/attachment.hpp"

namespace ringtail::kernel {

/// The kernel's rings say where records were dropped, and its events say how many of their own.
/// This shares the second among the first, so that the count is exact and every hole is a gap.
class Losses {
 public:
  /// Asks `attachments` what they have lost, as must be done before they are closed.
  void collect(std::uint32_t cpu, const Attachments& attachments);

  /// The share of the hole of `records` that `ring` has just passed.
  std::uint64_t take_for_hole(PerfRing& ring, std::uint64_t records,
                              const Attachments& attachments);
  std::uint64_t take_all(std::uint32_t cpu, const Attachments& attachments);

 private:
  /// By CPU.
  std::map<std::uint32_t, std::uint64_t> untaken_;
};

}  // namespace ringtail::kernel
