#pragma once

namespace ringtail::preload {

/// Records what has been loaded and unloaded since the last call, as lttng_ust_lib:*. One dlopen
/// may load many libraries, and a dlclose none. Keeps `errno`.
void record_library_changes();

}  // namespace ringtail::preload
