# ringtail_preload(NAME SOURCE...): liblttng-ust-NAME.so, for LD_PRELOAD.
function(ringtail_preload name)
  string(REPLACE "-" "_" target ringtail_preload_${name})
  ringtail_compat_library(${target} NAME lttng-ust-${name} SOVERSION 1
    EXPORTS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map" SOURCES ${ARGN} asan_options.cpp)
  target_compile_definitions(${target} PRIVATE RINGTAIL_IP_OF_CALLER)
  # Other TLS models may allocate, and the optimiser must not turn one wrapper into another.
  target_compile_options(${target} PRIVATE -ftls-model=initial-exec -fno-builtin -fno-plt)
  # A sanitizer follows frame pointers through the wrappers, to tell who allocated a block.
  target_compile_options(${target} PRIVATE -fno-omit-frame-pointer)
  # Without exceptions most need no C++ runtime, which would allocate as it starts.
  target_compile_options(${target} PRIVATE -fno-exceptions)
  add_dependencies(ringtail_preload ${target})
  # A script that preloads it by name then gets ours, also for a binary that was built for LTTng.
  foreach(file liblttng-ust-${name}.so liblttng-ust-${name}.so.1)
    set(link "${PROJECT_BINARY_DIR}/${RINGTAIL_COMPAT_DIR}/runtime/${file}")
    file(CREATE_LINK ../lib/liblttng-ust-${name}.so.1 "${link}" SYMBOLIC)
    install(FILES "${link}" DESTINATION "${RINGTAIL_COMPAT_DIR}/runtime")
  endforeach()
endfunction()

add_custom_target(ringtail_preload)
ringtail_preload(libc-wrapper libc_wrapper.cpp permit.cpp)
ringtail_preload(pthread-wrapper pthread_wrapper.cpp permit.cpp)
ringtail_preload(cyg-profile cyg_profile.cpp)
ringtail_preload(cyg-profile-fast cyg_profile_fast.cpp)
ringtail_preload(dl dl_wrapper.cpp exec_wrapper.cpp library_changes.cpp library_search.cpp)
target_link_libraries(ringtail_preload_dl PRIVATE ringtail_loaded_objects)
ringtail_preload(fork)
ringtail_preload(fd)
# `record -t ip` needs it.
add_dependencies(ringtail_cli ringtail_preload_dl)
