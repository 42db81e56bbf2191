#pragma once

// libringtail's own heap. The linker sends it the library's calls of malloc and its kin, because
// glibc would give our thread an arena of 64 MiB, and the program's allocator is the program's.

namespace ringtail::tracer {

/// Around fork, so that the child's heap is whole.
void lock_heap();
void unlock_heap();

/// For an object that must not be destroyed: keeps it where a leak checker will still find it.
void keep_for_ever(const void* object);

}  // namespace ringtail::tracer
