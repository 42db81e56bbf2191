ringtail_library(drain
  SOURCES
    archives.cpp
    buffer.cpp
    buffer_drain.cpp
    catalog.cpp
    disk_reserve.cpp
    drain.cpp
    file_output.cpp
    follower.cpp
    memory_output.cpp
    open_output.cpp
    output_directory.cpp
    owned_directory.cpp
    packet_index.cpp
    packet_stream.cpp
    packet_writer.cpp
    recovery.cpp
    rotation.cpp
    session_store.cpp
    snapshot.cpp
    stream_files.cpp
    trace.cpp
    truncation_guard.cpp
    worker.cpp
  USES ringtail_ring ringtail_control ringtail_metadata_writer Threads::Threads)

add_subdirectory(remote)
