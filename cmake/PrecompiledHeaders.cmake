# Other projects' headers are parsed once for each kind of target, not once for each target.

# ringtail_precompile(TARGET KIND): KIND is `standard`, `caf` or `tests`. TARGET gets the compiler's
# flags that go with the header. ringtail_library() begins with `standard`.
function(ringtail_precompile target kind)
  if(RINGTAIL_TOOLS)
    target_link_libraries(${target} PRIVATE ringtail_${kind}_flags)
    target_precompile_headers(${target} REUSE_FROM ringtail_${kind}_header)
  endif()
endfunction()

# ringtail_precompiled_header(KIND [HEADERS ...] [USES ...] [OPTIONS ...]): defines a KIND, which has
# HEADERS beside the standard library's.
function(ringtail_precompiled_header kind)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;USES;OPTIONS")
  add_library(ringtail_${kind}_flags INTERFACE)
  target_link_libraries(ringtail_${kind}_flags INTERFACE ${arg_USES})
  # A program is otherwise compiled with -fPIE, and cannot share a header with a library.
  target_compile_options(ringtail_${kind}_flags INTERFACE -fPIC ${arg_OPTIONS})

  set(empty "${PROJECT_BINARY_DIR}/empty.cpp")
  file(CONFIGURE OUTPUT "${empty}" CONTENT "")
  add_library(ringtail_${kind}_header OBJECT EXCLUDE_FROM_ALL "${empty}")
  set_target_properties(ringtail_${kind}_header PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(ringtail_${kind}_header PRIVATE ringtail_${kind}_flags)
  target_precompile_headers(ringtail_${kind}_header PRIVATE
    <algorithm> <array> <atomic> <charconv> <chrono> <deque> <filesystem> <functional> <list> <map>
    <memory> <mutex> <optional> <set> <span> <string> <thread> <unordered_map> <variant> <vector>
    ${arg_HEADERS})
endfunction()

# For the reason that ringtail_without_ubsan() gives.
if(RINGTAIL_SANITIZE)
  set(without_ubsan -fno-sanitize=undefined)
endif()

if(RINGTAIL_TOOLS)
  ringtail_precompiled_header(standard)
  ringtail_precompiled_header(caf HEADERS <caf/all.hpp> <fmt/format.h> USES CAF::core fmt::fmt
                              OPTIONS ${without_ubsan})
endif()
