add_executable(hazard_program
  programs/clocks.c programs/main.c programs/names.c programs/recording.c programs/surroundings.c
  programs/tasks.c)
add_executable(hazard_other_version programs/other_version.c)
add_library(hazard_plugin MODULE programs/plugin.c)
foreach(target hazard_program hazard_other_version hazard_plugin)
  target_link_libraries(${target} PRIVATE Ringtail::tracer Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# Unoptimised, a call site copies its strings early, and so before the traps that these set.
ringtail_hot(hazard_program)

add_library(hazard_clock_shim MODULE programs/clock_shim.c)
target_compile_options(hazard_clock_shim PRIVATE -fno-sanitize=all)
target_link_options(hazard_clock_shim PRIVATE -fno-sanitize=all)
target_link_libraries(hazard_clock_shim PRIVATE ${CMAKE_DL_LIBS})

foreach(target hazard_program hazard_clock_shim)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
endforeach()

ringtail_test(hazards
  SOURCES clocks_test.cpp damage_test.cpp hazard.cpp lifetimes_test.cpp limits_test.cpp
          names_test.cpp plugins_test.cpp recording_test.cpp sockets_test.cpp surroundings_test.cpp
  USES ringtail_program_messages ringtail_reader
  NEEDS ringtail_cli ringtaild hazard_program hazard_other_version hazard_plugin hazard_clock_shim)

# These programs bring sanitizers of their own, or do what none allows.
if(NOT RINGTAIL_SANITIZE)
  add_subdirectory(awkward)
  target_sources(hazards_test PRIVATE awkward_test.cpp)
  add_dependencies(hazards_test awkward_programs)
endif()
