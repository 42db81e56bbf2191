ringtail_library(app_protocol
  SOURCES codec.cpp geometry.cpp record_door.cpp
  USES ringtail_schema)
