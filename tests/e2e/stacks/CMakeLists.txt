ringtail_test(stacks
  SOURCES names_test.cpp
  USES ringtail_analysis
  NEEDS ringtail_cli ringtaild ringtail_preload)
