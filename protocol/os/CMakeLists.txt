ringtail_library(os
  SOURCES accounts.cpp credentials.cpp exec.cpp file.cpp frame.cpp home.cpp host_clock.cpp
          process_tree.cpp system.cpp umask.cpp unix_address.cpp
  USES ringtail_wire)
