ringtail_library(stream SOURCES checks.cpp frames.cpp USES ringtail_control)
