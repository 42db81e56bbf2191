#pragma once

#include "shm/sinks/chunk_writer.hpp"
#include "shm/store/session_store.hpp"

namespace ringtail::drain {

/// Where the session streams to, at the chunk that it has reached. Call it on the drain thread.
Result<Outlet> open_output(const SessionRecord& record);

}  // namespace ringtail::drain
