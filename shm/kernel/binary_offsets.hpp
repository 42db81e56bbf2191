#pragma once

#include <cstdint>
#include <vector>

#include "protocol/session/kernel_rules.hpp"

namespace ringtail::kernel {

/// Both count from the start of the file.
struct ProbePoint {
  std::uint64_t instruction = 0;
  /// The counter by which a program tells that its SDT probe is in use; 0 if there is none.
  std::uint64_t semaphore = 0;
  auto operator<=>(const ProbePoint&) const = default;
};

/// Every place that `location` names in the ELF file `fd`: at least one.
Result<std::vector<ProbePoint>> find_probe_points(int fd, const BinaryLocation& location);

}  // namespace ringtail::kernel
