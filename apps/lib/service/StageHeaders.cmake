# Copies <ringtail/service.hpp> and the headers that it needs from SOURCE to STAGED. They go below
# ringtail/service/, and name each other so, since a host may have a protocol/ or actors/ of its own.

function(stage from to)
  if(EXISTS "${STAGED}/${to}")
    return()
  endif()
  set(own_include "#include \"([^\"]+)\"")
  file(READ "${SOURCE}/${from}" text)
  string(REGEX MATCHALL "${own_include}" includes "${text}")
  string(REGEX REPLACE "${own_include}" "#include <ringtail/service/\\1>" text "${text}")
  file(WRITE "${STAGED}/${to}" "${text}")
  list(TRANSFORM includes REPLACE "${own_include}" "\\1")
  foreach(header IN LISTS includes)
    stage("${header}" "ringtail/service/${header}")
  endforeach()
endfunction()

file(REMOVE_RECURSE "${STAGED}/ringtail")
stage(apps/lib/service/include/ringtail/service.hpp ringtail/service.hpp)
