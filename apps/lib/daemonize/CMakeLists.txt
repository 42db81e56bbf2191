ringtail_library(daemonize SOURCES daemonize.cpp USES ringtail_os)
