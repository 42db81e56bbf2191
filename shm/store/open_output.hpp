#pragma once

#include "shm/sinks/active_sink.hpp"
#include "shm/store/session_store.hpp"

namespace ringtail::store {

/// Where the session streams to, at the chunk that it has reached. Call it on the drain thread.
Result<sinks::ActiveSink> open_output(const SessionRecord& record);

}  // namespace ringtail::store
