find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)

# For tests that compile programs of their own.
if(RINGTAIL_SANITIZE)
  set(sanitize_flag -fsanitize=${RINGTAIL_SANITIZE})
endif()

# Test bodies gain nothing from the optimiser, which would triple their compile time.
ringtail_precompiled_header(tests
  HEADERS <fstream> <random> <gmock/gmock.h> <nlohmann/json.hpp>
  USES GTest::gmock nlohmann_json::nlohmann_json
  OPTIONS -O0 ${without_ubsan})

# ringtail_test(NAME SOURCES ... [USES ...] [NEEDS ...]): adds to the GoogleTest program NAME_test,
# whose tests have the label NAME. NEEDS lists the programs that they run. Folders share a program,
# because much of the time to compile or lint one goes to the same templates in each.
function(ringtail_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;NEEDS")
  if(NOT TARGET ${name}_test)
    add_executable(${name}_test)
    target_link_libraries(${name}_test PRIVATE ringtail_test_support GTest::gmock_main)
    ringtail_precompile(${name}_test tests)
    # A test program that is itself instrumented must not report to the machine's daemon.
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
      PROPERTIES TIMEOUT 900 LABELS ${name}
                 ENVIRONMENT "RINGTAIL_HOME=${PROJECT_BINARY_DIR}/tests/no-daemon")
  endif()
  target_sources(${name}_test PRIVATE ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_USES})
  if(arg_NEEDS)
    add_dependencies(${name}_test ${arg_NEEDS})
  endif()
endfunction()

add_subdirectory(support)
add_subdirectory(layout)
add_subdirectory(unit)
add_subdirectory(actors)
add_subdirectory(e2e)
add_subdirectory(browser)
add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(faults)
