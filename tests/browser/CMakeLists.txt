# Firefox, and traces that are really recorded, are in tests/integration/timeline.py.
add_test(NAME Timeline.Server
  COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/test_server.py" "${PROJECT_BINARY_DIR}")
add_test(NAME Timeline.InChromium
  COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/test_page.py" "${PROJECT_BINARY_DIR}"
          chromium)
set_tests_properties(Timeline.Server Timeline.InChromium PROPERTIES LABELS timeline TIMEOUT 900)
