add_executable(triggers_example "${PROJECT_SOURCE_DIR}/docs/examples/triggers.c")
add_executable(triggers_program triggers_program.c)
foreach(program triggers_example triggers_program)
  target_link_libraries(${program} PRIVATE Ringtail::control Ringtail::tracer)
endforeach()

ringtail_test(commands
  SOURCES conditions_test.cpp event_triggers_test.cpp lifetimes_test.cpp
  NEEDS ringtail_cli ringtaild ringtail_lttng scripted triggers_example triggers_program)
