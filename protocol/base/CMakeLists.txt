ringtail_library(base
  SOURCES accounts.cpp amounts.cpp credentials.cpp error.cpp exec.cpp file.cpp frame.cpp home.cpp
          host_clock.cpp process_tree.cpp system.cpp umask.cpp unix_address.cpp
  USES tl::expected)

add_library(ringtail_optimised_strings OBJECT optimised_strings.cpp)

# ringtail_optimise_strings(TARGET): link options come before the target's own objects.
function(ringtail_optimise_strings target)
  target_link_options(${target} PRIVATE $<TARGET_OBJECTS:ringtail_optimised_strings>)
  add_dependencies(${target} ringtail_optimised_strings)
endfunction()
