target_sources(install_test PRIVATE manual_test.cpp package_test.cpp)
