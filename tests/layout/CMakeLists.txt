add_test(NAME Includes.RunOneWay
  COMMAND /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/check_includes.py" "${PROJECT_SOURCE_DIR}")
set_tests_properties(Includes.RunOneWay PROPERTIES LABELS layout TIMEOUT 60)
