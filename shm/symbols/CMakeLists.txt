ringtail_library(symbols
  SOURCES debug_file.cpp function_names.cpp
  USES ringtail_os Boost::headers PkgConfig::DW)
ringtail_hot(ringtail_symbols)
