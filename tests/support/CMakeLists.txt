ringtail_library(test_support
  SOURCES babeltrace.cpp lttng_peer.cpp manual.cpp process.cpp synthetic_trace.cpp
          temp_directory.cpp tracing.cpp
  USES ringtail_client)
ringtail_precompile(ringtail_test_support tests)
target_compile_definitions(ringtail_test_support PUBLIC
  RINGTAIL_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  RINGTAIL_BUILD_DIR="${PROJECT_BINARY_DIR}"
  RINGTAIL_LIBRARY_DIR="${CMAKE_INSTALL_LIBDIR}"
  RINGTAIL_COMPAT="${PROJECT_BINARY_DIR}/${RINGTAIL_COMPAT_DIR}"
  RINGTAIL_C_COMPILER="${CMAKE_C_COMPILER}"
  RINGTAIL_SANITIZE_FLAG="${sanitize_flag}")
