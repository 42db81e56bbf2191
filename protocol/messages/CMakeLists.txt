# Apart, because it is all that libringtail needs.
ringtail_library(program_messages
  SOURCES geometry.cpp program.cpp record_door.cpp
  USES ringtail_schema)

if(NOT RINGTAIL_TOOLS)
  return()
endif()

ringtail_library(messages
  SOURCES control_codec.cpp stream_checks.cpp stream_frames.cpp
  USES ringtail_session)
