#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis::metrics {

/// An event of one of Ringtail's own traces that outlives its packet.
struct HeldEvent {
  HeldEvent() = default;
  HeldEvent(const reader::Event& event, std::vector<std::uint64_t>& scratch);

  const reader::Metadata* metadata = nullptr;
  std::uint32_t stream_class = 0;
  std::uint64_t cycles = 0;
  /// Orders those that have the same time.
  std::uint64_t order = 0;
  std::string record;
};

/// One packet for each stream class, with the UUID of `metadata`. The events are all of one trace.
std::vector<std::string> packets_of(std::vector<HeldEvent> events,
                                    const reader::Metadata& metadata);

}  // namespace ringtail::analysis::metrics
