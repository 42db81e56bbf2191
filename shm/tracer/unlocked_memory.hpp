#pragma once

// Keeps our large mappings from using up the memory that the program may lock.

#include <sys/types.h>

#include <cstddef>

namespace ringtail::tracer {

/// Whether the program's limit on locked memory has `size` bytes to spare many times over.
bool may_lock(std::size_t size);

/// Says that mlockall's MCL_FUTURE may be in force.
void note_future_locking();

/// Whether a new mapping of `size` bytes would be locked, and should not be.
bool must_map_unlocked(std::size_t size);

/// Like mmap, but whatever mlockall has said, the result is not locked. Null on failure.
std::byte* map_unlocked(std::size_t size, int protection, int flags, int fd, off_t offset);

}  // namespace ringtail::tracer
