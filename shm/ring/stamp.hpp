#pragma once

#include <algorithm>
#include <cstdint>

namespace ringtail::ring {

/// For a writer that must know the very time that its record gets. Each attempt sets it before it
/// copies the record, so the record itself may hold `elapsed`.
struct Stamp {
  void set(std::uint64_t now) {
    time = now;
    elapsed = now - std::min(now, since);
  }

  std::uint64_t time = 0;
  std::uint64_t since = 0;
  std::uint64_t elapsed = 0;
};

}  // namespace ringtail::ring
