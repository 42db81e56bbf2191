add_executable(core_program core_program.c)
target_link_libraries(core_program PRIVATE Ringtail::tracer Threads::Threads)
ringtail_hot(core_program)
add_executable(span_program span_program.c)
target_link_libraries(span_program PRIVATE Ringtail::tracer Threads::Threads)

ringtail_test(recording
  SOURCES application_context_test.cpp clock_test.cpp daemon_test.cpp exactness_test.cpp
          flood.cpp rotation_test.cpp spans_test.cpp tail_test.cpp
  NEEDS ringtail_cli ringtaild core_program span_program)

ringtail_test(install SOURCES install_test.cpp NEEDS product)
