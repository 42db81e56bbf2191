add_subdirectory(ring)
add_subdirectory(tracer)

if(NOT RINGTAIL_TOOLS)
  return()
endif()

add_subdirectory(worker)
add_subdirectory(sinks)
add_subdirectory(drain)
add_subdirectory(store)
add_subdirectory(unwind)
add_subdirectory(kernel)
