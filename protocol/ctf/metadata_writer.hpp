#pragma once

// CTF 1.8 text for the packets of packet.hpp. No name or label, whatever its bytes, can make the
// text unreadable.

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "protocol/ctf/context.hpp"
#include "protocol/ctf/packet.hpp"
#include "protocol/ctf/remarks.hpp"

namespace ringtail {

struct EnvironmentEntry {
  /// An identifier.
  std::string key;
  std::variant<std::string, std::int64_t> value;
  RINGTAIL_WIRE(key, value)
};

struct TraceDescription {
  Uuid uuid{};
  std::vector<EnvironmentEntry> environment;
  RINGTAIL_WIRE(uuid, environment)
};

struct ClockDescription {
  /// The boot's id, which tells readers that two traces share a timeline; may be empty.
  std::string boot_id;
  /// Added to CLOCK_MONOTONIC, gives nanoseconds since the epoch.
  std::int64_t epoch_offset_ns = 0;
  RINGTAIL_WIRE(boot_id, epoch_offset_ns)
};

/// Everything that comes before the stream and event declarations.
std::string metadata_preamble(const TraceDescription& trace, const ClockDescription& clock);

std::string stream_declaration(std::uint32_t stream_class, RecordHeader header);

/// Contexts are declared for each event rather than for its stream, so that they can be added at
/// any time: the event then simply gets a new id. So it does in each id `space`; see remarks.hpp.
std::string event_declaration(std::uint32_t stream_class, std::uint32_t id,
                              const EventSchema& event, const std::vector<Context>& contexts,
                              std::uint32_t space = 0);

/// These follow all other declarations.
std::string process_declaration(const ProcessRemark& process);

}  // namespace ringtail
