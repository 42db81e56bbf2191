ringtail_test(fleet
  SOURCES clocks_test.cpp
  USES ringtail_messages
  NEEDS ringtail_cli ringtaild ringtail_relayd scripted hazard_clock_shim)
target_compile_definitions(fleet_test PRIVATE
  RINGTAIL_CLOCK_SHIM="$<TARGET_FILE:hazard_clock_shim>")
