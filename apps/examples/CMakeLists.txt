add_executable(primes primes.cpp)
target_link_libraries(primes PRIVATE Ringtail::tracer Threads::Threads)
set_target_properties(primes PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")

add_executable(consumer_example consumer.c)
target_link_libraries(consumer_example PRIVATE Ringtail::control)
set_target_properties(consumer_example PROPERTIES
  OUTPUT_NAME consumer RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
target_sources(ringtail_commands PRIVATE ../cli/control/destination_flags.cpp)
target_sources(ringtail_ctl PRIVATE ../ctl/consumer.cpp ../ctl/consumer_api.cpp)
target_link_libraries(ringtail_ctl PRIVATE ringtail_stream)
