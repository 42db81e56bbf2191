add_library(stateful_plugin MODULE programs/stateful_plugin.c)
add_executable(stateful programs/stateful.c)
add_executable(stateful_with_dump programs/stateful.c)
target_link_libraries(stateful PRIVATE Ringtail::tracer)
target_link_libraries(stateful_with_dump PRIVATE Ringtail::tracer Ringtail::state_dump)
target_compile_options(stateful PRIVATE -finstrument-functions)
target_compile_options(stateful_plugin PRIVATE -finstrument-functions)

ringtail_test(install
  SOURCES java_test.cpp python_test.cpp state_dump_test.cpp
  NEEDS ringtail_cli ringtaild ringtail_agents ringtail_preload_dl ringtail_preload_cyg_profile
        ringtail_ust stateful stateful_plugin stateful_with_dump)

if(TARGET ringtail_java_agents)
  set(sources "${CMAKE_CURRENT_SOURCE_DIR}/programs/JulProgram.java")
  set(jars "${PROJECT_BINARY_DIR}/${RINGTAIL_COMPAT_DIR}/java/ringtail-agents.jar")
  if(RINGTAIL_LOG4J_API AND RINGTAIL_LOG4J_CORE)
    list(APPEND sources "${CMAKE_CURRENT_SOURCE_DIR}/programs/Log4jProgram.java")
    list(APPEND jars "${RINGTAIL_LOG4J_API}" "${RINGTAIL_LOG4J_CORE}")
    target_compile_definitions(install_test PRIVATE
      RINGTAIL_LOG4J_JARS="${RINGTAIL_LOG4J_API}:${RINGTAIL_LOG4J_CORE}")
  endif()
  find_package(Java REQUIRED COMPONENTS Development Runtime)
  list(JOIN jars ":" class_path)
  add_custom_command(OUTPUT classes/JulProgram.class
    COMMAND "${Java_JAVAC_EXECUTABLE}" -J-XX:TieredStopAtLevel=1 -proc:none
            -Xlint:all,-path,-classfile -Werror -cp "${class_path}" -d classes ${sources}
    DEPENDS ${sources} ringtail_java_agents VERBATIM)
  add_custom_target(java_test_programs DEPENDS classes/JulProgram.class)
  add_dependencies(install_test java_test_programs)
  target_compile_definitions(install_test PRIVATE
    RINGTAIL_JAVA="${Java_JAVA_EXECUTABLE}"
    RINGTAIL_JAVA_CLASSES="${CMAKE_CURRENT_BINARY_DIR}/classes")
endif()
