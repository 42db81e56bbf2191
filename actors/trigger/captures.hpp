#pragma once

#include <vector>

#include "protocol/ctf/reader/event.hpp"
#include "protocol/session/trigger_checks.hpp"

namespace ringtail::actors {

/// One value for each of `wanted`, also for those that the event lacks.
std::vector<CapturedValue> captures_of(const reader::Event& event,
                                       const std::vector<FieldCapture>& wanted);

/// Null if events of this type lack it.
const reader::Field* find_field(const reader::EventClass& type, const FieldCapture& capture);

}  // namespace ringtail::actors
