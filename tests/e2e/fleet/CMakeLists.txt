add_executable(fleet_workload workload.c)
target_compile_options(fleet_workload PRIVATE -g)
target_link_libraries(fleet_workload PRIVATE Ringtail::tracer Threads::Threads)

ringtail_test(fleet
  SOURCES clocks_test.cpp cut_test.cpp metrics_test.cpp otlp_test.cpp
  USES ringtail_messages Boost::headers
  NEEDS ringtail_cli ringtaild ringtail_relayd fleet_workload hazard_clock_shim scripted)
target_include_directories(fleet_test SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_compile_definitions(fleet_test PRIVATE
  RINGTAIL_CLOCK_SHIM="$<TARGET_FILE:hazard_clock_shim>")
