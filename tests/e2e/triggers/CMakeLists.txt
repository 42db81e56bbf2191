add_executable(triggers_example "${PROJECT_SOURCE_DIR}/docs/examples/triggers.c")
add_executable(triggers_program triggers_program.c)
add_executable(slow_program slow_program.c)
target_link_libraries(slow_program PRIVATE Ringtail::tracer Threads::Threads)
foreach(program triggers_example triggers_program)
  target_link_libraries(${program} PRIVATE Ringtail::control Ringtail::tracer)
endforeach()

ringtail_test(commands
  SOURCES conditions_test.cpp event_triggers_test.cpp lifetimes_test.cpp slow_spans_test.cpp
  NEEDS ringtail_cli ringtaild ringtail_lttng scripted slow_program triggers_example
        triggers_program)
