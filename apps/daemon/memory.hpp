#pragma once

namespace ringtail::daemon {

/// Has all threads share one heap, so that what one frees another can use. With a heap each, every
/// limit on memory could be reached once for each thread. Call it before any thread starts.
void share_one_heap();

/// By default each would be as large as the stack limit of whoever started the daemon, and count
/// against their limit on address space.
void size_thread_stacks();

/// Gives the kernel back what ended sessions have freed.
void release_free_heap();

}  // namespace ringtail::daemon
