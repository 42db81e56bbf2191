ringtail_library(base
  SOURCES accounts.cpp credentials.cpp error.cpp exec.cpp file.cpp frame.cpp home.cpp system.cpp unix_address.cpp
  USES tl::expected)
