find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)

# For tests that compile programs of their own.
if(RINGTAIL_SANITIZE)
  set(sanitize_flag -fsanitize=${RINGTAIL_SANITIZE})
endif()

add_custom_target(sanitized_tests)

# ringtail_test(NAME SOURCES ... [USES ...] [NEEDS ...] [LABEL ...] [UNSANITIZED]): a GoogleTest
# program, NAME_test. NEEDS lists the programs that it runs. `./dev sanitize` leaves out one that is
# UNSANITIZED, for tests whose programs cannot run under a sanitizer.
function(ringtail_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNSANITIZED" "LABEL" "SOURCES;USES;NEEDS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ringtail_test_support GTest::gmock_main ${arg_USES})
  # Test bodies gain nothing from the optimiser, which would triple their compile time.
  target_compile_options(${name}_test PRIVATE -O0)
  ringtail_without_ubsan(${name}_test)
  if(arg_NEEDS)
    add_dependencies(${name}_test ${arg_NEEDS})
  endif()
  if(NOT arg_LABEL)
    set(arg_LABEL ${name})
  endif()
  if(NOT arg_UNSANITIZED)
    add_dependencies(sanitized_tests ${name}_test)
    string(APPEND arg_LABEL "-sanitized")
  endif()
  # A test program that is itself instrumented must not report to the machine's daemon.
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 900 LABELS ${arg_LABEL}
                                  ENVIRONMENT "RINGTAIL_HOME=${PROJECT_BINARY_DIR}/tests/no-daemon")
endfunction()

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(actors)
add_subdirectory(e2e)
add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(faults)
