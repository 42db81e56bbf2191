ringtail_test(service
  SOURCES init_system_test.cpp limits_test.cpp machine.cpp reach_test.cpp start_test.cpp
          users_test.cpp
  NEEDS ringtail_cli ringtaild ringtail_lttng_sessiond ringtail_relayd core_program
  LABEL e2e)
