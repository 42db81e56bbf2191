#pragma once

// A trace must not take the last of a disk from the programs that it records, or from the system.

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/wire/result.hpp"

namespace ringtail::sinks {

/// The bytes to leave free; by default, a share of the file system.
using KeepFree = std::optional<std::uint64_t>;

/// How full a file system is at one moment.
class DiskRoom {
 public:
  static DiskRoom of(int fd, KeepFree keep_free);
  /// `path` need not exist yet.
  static DiskRoom of(std::string path, KeepFree keep_free);

  /// What events may still take. Unlimited if there is no reserve, or the size is not known.
  std::uint64_t for_events() const;

  /// Half of the reserve is there for traces to say what they have lost. Whether that has gone too.
  bool is_exhausted() const { return free_ < reserve_ / 2; }

  /// Says why nothing more is written in `where`.
  Failure refusal(const std::string& where) const;

 private:
  std::uint64_t free_ = 0;
  std::uint64_t reserve_ = 0;
};

}  // namespace ringtail::sinks
