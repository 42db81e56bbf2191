target_sources(install_test PRIVATE examples_test.cpp manual_test.cpp package_test.cpp)
