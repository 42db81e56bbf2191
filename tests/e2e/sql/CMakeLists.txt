ringtail_test(sql
  SOURCES lake_test.cpp manual_test.cpp query_test.cpp
  NEEDS ringtail_cli ringtaild ringtail_relayd service_example fleet_workload)
if(TARGET ringtail_sql)
  add_dependencies(sql_test ringtail_sql)
endif()
