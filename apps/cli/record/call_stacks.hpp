#pragma once

// The flags of `record` for the call stacks of programs' events, and the names that stacks need.

#include "apps/analysis/source/source.hpp"
#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::cli {

FlagTable call_stack_flags();

/// The patterns of the events that get a stack, unless --context gives one to all.
Result<Words> read_stack_patterns(const Flags& flags);

/// Stores names beside the traces in `directory` if they have stacks, or says how to if that would
/// keep the user waiting.
void store_names_if_quick(Console& console, const std::string& directory,
                          const analysis::OtherPlaces& other_places);

}  // namespace ringtail::cli
