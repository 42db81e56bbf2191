#pragma once

// The flags that send a trace or snapshot to a relay or a consumer.

#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::cli {

FlagTable destination_flags();

/// Reads `place`, a directory or URL, and the flags of `destination_options`.
Result<> read_destination(const Flags& flags, Console& console,
                          const std::optional<std::string>& place, std::string& directory,
                          Destination& destination);

}  // namespace ringtail::cli
