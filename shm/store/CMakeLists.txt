ringtail_library(store
  SOURCES catalog.cpp namesakes.cpp owned_directory.cpp recovery.cpp session_store.cpp
  USES ringtail_drain ringtail_reader)
