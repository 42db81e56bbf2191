#pragma once

// The grammar of `add-trigger`, in which --condition and each --action have flags of their own.

#include "apps/cli/command.hpp"
#include "apps/cli/console.hpp"
#include "protocol/session/triggers.hpp"

namespace ringtail::cli {

/// Every flag that may stand anywhere on the line, for help and completion.
Options trigger_options();

Result<TriggerConfig> read_trigger(const Words& words, Console& console);

Options owner_option();
Result<std::optional<std::uint32_t>> read_owner(const Flags& flags);

}  // namespace ringtail::cli
