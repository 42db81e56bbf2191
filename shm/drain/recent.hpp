#pragma once

#include "shm/drain/snapshot.hpp"

namespace ringtail::drain {

/// The captures without their records from before `since_ns`, which then count as overwritten.
CaptureList recent_parts(const CaptureList& captures, std::uint64_t since_ns);

}  // namespace ringtail::drain
