ringtail_library(test_support
  SOURCES babeltrace.cpp manual.cpp process.cpp synthetic_trace.cpp temp_directory.cpp
          tracing.cpp
  USES ringtail_client nlohmann_json::nlohmann_json GTest::gmock)
target_compile_options(ringtail_test_support PRIVATE -O0)
target_compile_definitions(ringtail_test_support PUBLIC
  RINGTAIL_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  RINGTAIL_BUILD_DIR="${PROJECT_BINARY_DIR}")
