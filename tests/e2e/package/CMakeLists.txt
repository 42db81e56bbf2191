target_sources(install_test PRIVATE
  coverage_test.cpp examples_test.cpp machine_examples_test.cpp manual_test.cpp package_test.cpp
  private_machine.cpp subproject_test.cpp units_test.cpp)
target_sources(recording_test PRIVATE kernel_examples_test.cpp)
