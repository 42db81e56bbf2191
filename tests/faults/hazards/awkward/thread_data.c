/* Preloaded, it gives every thread of a program more data than a usual stack has room for. */
__attribute__((visibility("default"))) _Thread_local char awkward_thread_data[12 << 20];
