add_executable(scripted scripted.c)
target_link_libraries(scripted PRIVATE Ringtail::tracer Threads::Threads ${CMAKE_DL_LIBS})
add_library(scripted_plugin MODULE scripted_plugin.c)
target_link_libraries(scripted_plugin PRIVATE Ringtail::tracer)

add_executable(signalled signalled.c)

add_executable(control_program control_program.c)
target_link_libraries(control_program PRIVATE Ringtail::control Ringtail::tracer Threads::Threads)

ringtail_test(commands
  SOURCES command_line_test.cpp library_test.cpp lttng_commands_test.cpp record_test.cpp
          record_descendants_test.cpp record_preloads_test.cpp record_signals_test.cpp
          saving_test.cpp selection_test.cpp sessions_test.cpp
  USES ringtail_flags
  NEEDS ringtail_cli ringtaild scripted scripted_plugin signalled control_program ringtail_preload
        ringtail_lttng ringtail_lttng_ctl ringtail_ust)
target_compile_definitions(commands_test PRIVATE
  RINGTAIL_CTL_LIBRARY="$<TARGET_FILE:ringtail_ctl>")
