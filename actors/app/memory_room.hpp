#pragma once

#include <cstdint>
#include <string>

namespace ringtail::actors {

inline constexpr std::uint64_t kNoLimit = UINT64_MAX;

/// How much room a process has for rings, in bytes.
struct MemoryRoom {
  /// What its RLIMIT_AS leaves.
  std::uint64_t address_space = kNoLimit;
  /// The machine's memory, or a lower limit of the cgroups to which its pages are charged.
  std::uint64_t memory = kNoLimit;
  /// Without rseq it maps a ring for each thread that it may have.
  bool lacks_rseq = false;
};

/// Of process `pid`, which is 0 if the daemon cannot see it. The process itself tells the other
/// two; `address_space_limit` is 0 for none. `root` goes before every path that is read.
MemoryRoom room_of(std::int32_t pid, std::uint64_t address_space_limit, bool lacks_rseq,
                   const std::string& root = {});

}  // namespace ringtail::actors
