# From a call site to a ring. It is apart from the rest of libringtail so that tests can drive it.
add_library(ringtail_recording OBJECT
  arming.cpp context_values.cpp emit.cpp mapped_buffer.cpp perf_counters.cpp record.cpp
  short_cuts.cpp site_shape.cpp thread_state.cpp)
target_include_directories(ringtail_recording PUBLIC include)
target_link_libraries(ringtail_recording PUBLIC
  ringtail_ring ringtail_rules_runtime PkgConfig::URCU Threads::Threads)
ringtail_hot(ringtail_recording)
# Any other model reaches thread-local data through a call that may allocate.
target_compile_options(ringtail_recording PUBLIC -ftls-model=initial-exec)

add_library(ringtail_tracer SHARED
  callbacks_api.cpp daemon_socket.cpp guarded_fd.cpp hit_api.cpp link.cpp modules_api.cpp
  probe_api.cpp probe_table.cpp registry.cpp runtime.cpp site_table.cpp)
add_library(Ringtail::tracer ALIAS ringtail_tracer)
# No search path: it needs none of our libraries, and each place to look delays a program's start.
set_target_properties(ringtail_tracer PROPERTIES
  OUTPUT_NAME ringtail EXPORT_NAME tracer VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH "")
target_include_directories(ringtail_tracer PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(ringtail_tracer PRIVATE ringtail_recording)
ringtail_hot(ringtail_tracer)

# nodelete: the library's thread outlives dlclose. now: no symbol is looked up in a signal handler.
target_link_options(ringtail_tracer PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  "LINKER:-z,nodelete" "LINKER:-z,now")
if(RINGTAIL_SANITIZE)
  # liburcu places its readers at a lesser alignment than their type declares.
  target_compile_options(ringtail_recording PUBLIC -fno-sanitize=alignment)
else()
  target_link_options(ringtail_tracer PRIVATE
    -static-libstdc++ -static-libgcc "LINKER:--exclude-libs,ALL")
endif()

install(TARGETS ringtail_tracer EXPORT RingtailTargets
        LIBRARY COMPONENT tracer NAMELINK_COMPONENT development)
install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" COMPONENT development)
