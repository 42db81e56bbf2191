#pragma once

// The grammar of `add-trigger`, in which --condition and each --action have flags of their own.

#include "apps/cli/invocation/console.hpp"
#include "apps/flags/flags.hpp"
#include "protocol/session/triggers.hpp"

namespace ringtail::cli {

/// Every flag that may stand anywhere on the line, for help and completion.
FlagTable trigger_flags();

Result<TriggerConfig> read_trigger(const Words& words, Console& console);

FlagTable owner_flag();
Result<std::optional<std::uint32_t>> read_owner(const Flags& flags);

}  // namespace ringtail::cli
