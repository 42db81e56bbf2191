add_executable(primes primes.cpp)
target_link_libraries(primes PRIVATE Ringtail::tracer Threads::Threads)
set_target_properties(primes PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")

add_executable(consumer_example consumer.c)
target_link_libraries(consumer_example PRIVATE Ringtail::control)
set_target_properties(consumer_example PROPERTIES
  OUTPUT_NAME consumer RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
