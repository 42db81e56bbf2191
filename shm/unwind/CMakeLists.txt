ringtail_library(unwind
  SOURCES address_spaces.cpp binary.cpp expression.cpp frame_table.cpp mapped_files.cpp
          unwinder.cpp
  USES ringtail_os Threads::Threads)
ringtail_hot(ringtail_unwind)
