add_executable(defining programs/defining.c)
target_link_libraries(defining PRIVATE Ringtail::tracer Threads::Threads)

ringtail_test(install
  SOURCES definitions_test.cpp python_package_test.cpp rust_test.cpp
  NEEDS product defining)
