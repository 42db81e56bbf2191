#pragma once

namespace ringtail::tracer {

/// mlockall, by way of libc's, but leaving out rings that the program's limit has no room for.
int lock_program_memory(int flags, int (*mlockall)(int));

}  // namespace ringtail::tracer
