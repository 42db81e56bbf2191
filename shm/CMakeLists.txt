add_subdirectory(ring)
add_subdirectory(tracer)
add_subdirectory(drain)
add_subdirectory(kernel)
