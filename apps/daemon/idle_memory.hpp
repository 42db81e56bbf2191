#pragma once

namespace ringtail::daemon {

/// Gives the kernel back the free part of the heap, and unmaps the pages of the libraries'
/// read-only tables, most of which only the dynamic loader has read. What is needed again is
/// faulted back in.
void release_idle_memory();

}  // namespace ringtail::daemon
