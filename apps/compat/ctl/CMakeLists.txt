ringtail_compat_library(ringtail_lttng_ctl NAME ringtail-lttng-ctl SOVERSION 0 NO_TRACER
  SOURCES call.cpp channels.cpp events.cpp kernel.cpp saving.cpp sessions.cpp snapshots.cpp trackers.cpp
  ALIASES lttng-ctl)
target_link_libraries(ringtail_lttng_ctl PRIVATE ringtail_client ringtail_rules)
target_include_directories(ringtail_lttng_ctl PUBLIC
  "${PROJECT_BINARY_DIR}/${RINGTAIL_COMPAT_DIR}/include")
foreach(name channel clear clear-handle constant destruction-handle domain event handle load
             lttng-error save             session session-descriptor snapshot tracker userspace-probe)
  ringtail_compat_file(sub_header.h include/lttng/${name}.h)
endforeach()
ringtail_compat_file(lttng-ctl.pc lib/pkgconfig/lttng-ctl.pc)
