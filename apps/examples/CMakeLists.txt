add_executable(service_example service/store.cpp service/web.cpp)
target_link_libraries(service_example PRIVATE Ringtail::tracer Threads::Threads)
# So that `why` can name files and lines.
target_compile_options(service_example PRIVATE -g)
set_target_properties(service_example PROPERTIES
  OUTPUT_NAME service RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")

add_executable(consumer_example consumer.c)
target_link_libraries(consumer_example PRIVATE Ringtail::control)
set_target_properties(consumer_example PROPERTIES
  OUTPUT_NAME consumer RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
