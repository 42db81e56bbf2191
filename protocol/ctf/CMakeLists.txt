ringtail_library(schema
  SOURCES context.cpp log_level.cpp schema.cpp
  USES ringtail_os)

if(NOT RINGTAIL_TOOLS)
  return()
endif()

add_subdirectory(reader)
ringtail_library(metadata_writer
  SOURCES descriptions.cpp member_names.cpp tsdl_writer.cpp
  USES ringtail_schema fmt::fmt)
