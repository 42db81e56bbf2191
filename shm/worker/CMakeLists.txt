ringtail_library(worker SOURCES worker.cpp USES ringtail_os Threads::Threads)
