#pragma once

namespace ringtail::daemon {

/// Gives the kernel back the free part of the heap, and unmaps the unchanged pages of the program
/// and its libraries, most of which only start-up has touched. What is needed again is faulted back
/// in.
void release_idle_memory();

}  // namespace ringtail::daemon
