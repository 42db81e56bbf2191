#pragma once

// The flags of `record` that trace a program with no instrumentation.

#include "apps/flags/flags.hpp"
#include "protocol/rules/rule.hpp"

namespace ringtail::cli {

FlagTable preload_flags();

/// The rules for the events that the given flags add, beside the user's own `rules`. Where those
/// narrow what is recorded, these keep the state dump, and whatever releases a block.
std::vector<Rule> preload_rules(const Flags& flags, const std::vector<Rule>& rules);

/// The "NAME=value" changes that load their libraries ahead of any that are preloaded already.
Result<Words> preload_environment(const Flags& flags);

/// Says which of the given flags left nothing in `trace`, and what can cause that.
Words idle_preloads(const Flags& flags, const std::string& trace);

}  // namespace ringtail::cli
