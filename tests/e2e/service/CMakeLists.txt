ringtail_test(recording
  SOURCES counters_test.cpp
          default_rings_test.cpp init_system_test.cpp limits_test.cpp machine.cpp reach_test.cpp
          recover_rights_test.cpp relay_users_test.cpp reserve_test.cpp start_test.cpp
          umask_test.cpp upgrade_test.cpp users_test.cpp
  USES ringtail_relay_sink
  NEEDS ringtail_cli ringtaild ringtail_lttng_sessiond ringtail_relayd core_program)
