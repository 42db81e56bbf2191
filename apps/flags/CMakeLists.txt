ringtail_library(flags
  SOURCES command_line.cpp flags.cpp help.cpp program.cpp quantities.cpp
  USES ringtail_rules fmt::fmt)
target_link_libraries(ringtail_flags PRIVATE CLI11::CLI11)
target_compile_definitions(ringtail_flags PUBLIC RINGTAIL_VERSION_TEXT="${PROJECT_VERSION}")
ringtail_without_ubsan(ringtail_flags)
