#pragma once

// Events of a child that libc has not made a thread or a process of its own: one of vfork, or of
// clone or _Fork with no fork handlers. It runs on its parent's thread-local data or a copy of it,
// perhaps at the same time, and the kernel restarts none of its sequences. So it takes the longest
// way: it looks up who it is, and borrows a ring, for each event.

#include "shm/tracer/armed.hpp"

namespace ringtail::tracer {

/// Before the calling thread makes a child that shares its memory.
void expect_guest(Sharing how);

/// In a child that has a copy of the memory.
void become_guest();

/// In a child that the fork handlers have made a process of its own.
void end_sharing();

/// Whether the caller is a guest whose host sees what it stores.
bool is_guest_in_hosts_memory();

/// Records an event of a thread whose `sharing` is not `none`, be it the guest's or its host's.
void record_while_sharing(void (*record)(const void* data), const void* data) noexcept;

template <class Record>
[[gnu::noinline]] void record_while_sharing(Record record) {
  record_while_sharing([](const void* data) { (*static_cast<const Record*>(data))(); }, &record);
}

}  // namespace ringtail::tracer
