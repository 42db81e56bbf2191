#pragma once

// The flags that say what kind of kernel event a rule is for.

#include <optional>
#include <string>

#include "apps/flags/flags.hpp"
#include "protocol/rules/rule.hpp"

namespace ringtail::cli {

/// `with_locations` is false where a rule is only referred to.
FlagTable event_kind_flags(bool with_locations);

/// Nothing if no kind is named.
Result<std::optional<EventKind>> read_event_kind(const Flags& flags);

/// `text` as the daemon takes it, which has neither this PATH nor this working directory.
Result<std::string> resolve_location(EventKind kind, const std::string& text);

/// --usdt and --call, for a command that takes `occurs` of each.
FlagTable probe_spec_flags(Occurs occurs);

/// `rule` for what --usdt or --call was given, with its path as the daemon takes it.
Result<Rule> with_probe_spec(Rule rule, EventKind kind, const std::string& text);

/// The value of --sample, or 0 if it was not given.
Result<std::uint32_t> read_sample_rate(const Flags& flags);

}  // namespace ringtail::cli
