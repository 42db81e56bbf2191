#pragma once

// Filters are evaluated in the daemon. The kernel is given a weaker one where it can be, so that
// most unwanted events never take room in its rings.

#include <set>
#include <string>

#include "protocol/rules/filter_parser.hpp"
#include "shm/kernel/event_type.hpp"

namespace ringtail::kernel {

/// A filter in the kernel's language that accepts all that `filter` does; empty accepts anything.
/// It is made of the tests for equality of `$ctx.tid` and of `type`'s integer fields.
std::string kernel_filter(const FilterExpression& filter, const EventType& type);

/// Accepts what any of the filters does.
std::string any_of_filters(const std::set<std::string>& filters);

/// Accepts what both do.
std::string both_filters(const std::string& first, const std::string& second);

/// Whether the ids in the kernel's records are the ones that the daemon sees.
bool in_initial_pid_namespace();

}  // namespace ringtail::kernel
