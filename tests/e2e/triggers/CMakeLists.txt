add_executable(triggers_example "${PROJECT_SOURCE_DIR}/docs/examples/triggers.c")
add_executable(triggers_program triggers_program.c)
foreach(program triggers_example triggers_program)
  target_link_libraries(${program} PRIVATE Ringtail::control Ringtail::tracer)
endforeach()

ringtail_test(triggers
  SOURCES conditions_test.cpp event_triggers_test.cpp lifetimes_test.cpp
  USES nlohmann_json::nlohmann_json
  NEEDS ringtail_cli ringtaild ringtail_lttng scripted triggers_example triggers_program
  LABEL e2e)
target_compile_definitions(triggers_test PRIVATE
  RINGTAIL_COMPAT="${PROJECT_BINARY_DIR}/${RINGTAIL_COMPAT_DIR}")
