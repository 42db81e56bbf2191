#pragma once

#include <vector>

#include "protocol/session/triggers.hpp"

namespace ringtail::actors {

/// Fails if, with `added`, a rotation could lead to the next without end. Every trigger has its
/// owner set. The error names no session but those of `added`.
Result<> check_rotations_end(const TriggerConfig& added,
                             const std::vector<const TriggerConfig*>& others);

}  // namespace ringtail::actors
