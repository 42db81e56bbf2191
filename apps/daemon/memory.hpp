#pragma once

namespace ringtail::daemon {

/// Has all threads share one heap, so that what one frees another can use. With a heap each, every
/// limit on memory could be reached once for each thread. Call it before any thread starts.
void share_one_heap();

/// By default each would be as large as the stack limit of whoever started the daemon, and count
/// against their limit on address space.
void size_thread_stacks();

/// Gives the kernel back the free part of the heap, and unmaps the unchanged pages of the program
/// and its libraries, most of which only start-up has touched. What is needed again is faulted back
/// in.
void release_idle_memory();

}  // namespace ringtail::daemon
