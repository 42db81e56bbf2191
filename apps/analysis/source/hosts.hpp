#pragma once

// Choosing traces by their host, and putting those of all hosts on one timeline.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "protocol/ctf/reader/trace_set.hpp"

namespace ringtail::analysis {

/// What is added to the times that a host recorded.
struct HostClock {
  std::string host;
  reader::Time offset = 0;
  /// How far the sum may be from the relay's clock. Nothing if the offset was set by hand.
  std::optional<std::uint64_t> error;
};

struct AlignedTraces {
  std::unique_ptr<reader::TraceSet> traces;
  /// By name, of the hosts whose clocks were measured or set. Of several, the least certain.
  std::vector<HostClock> clocks;
  std::vector<std::string> warnings;
};

/// Opens the traces of the hosts that match one of `hosts`, or of all if that is empty. Each of
/// `clock_offsets` is "HOST=TIME", and takes the place of what a relay has measured.
Result<AlignedTraces> open_aligned(const std::vector<std::string>& paths,
                                   const std::vector<std::string>& hosts,
                                   const std::vector<std::string>& clock_offsets);

}  // namespace ringtail::analysis
