install(FILES "${PROJECT_SOURCE_DIR}/packaging/completion/ringtail.sh" RENAME ringtail
        DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions")
# Debian's zsh looks for a package's completions in a folder of their own.
install(FILES "${PROJECT_SOURCE_DIR}/packaging/completion/_ringtail"
        DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/zsh/vendor-completions" EXCLUDE_FROM_ALL)
install(FILES "${PROJECT_SOURCE_DIR}/packaging/completion/_ringtail"
        DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/zsh/site-functions" COMPONENT unpackaged)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No manual pages: making them runs the programs that are built")
  return()
endif()

add_executable(ringtail_manual library_page.cpp main.cpp program_pages.cpp roff.cpp)
target_link_libraries(ringtail_manual PRIVATE ringtail_commands)
set_target_properties(ringtail_manual PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

set(pages "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_MANDIR}")
set(page_files "${pages}/man1/ringtail.1")
add_custom_command(OUTPUT "${pages}/man1/ringtail.1"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${pages}/man1"
  COMMAND ringtail_manual "${pages}" commands
  DEPENDS ringtail_manual VERBATIM)
install(DIRECTORY "${pages}/man1" DESTINATION "${CMAKE_INSTALL_MANDIR}")

function(ringtail_daemon_page target name component)
  add_custom_command(OUTPUT "${pages}/man8/${name}.8"
    COMMAND ${target} --help > ${name}.help
    COMMAND ringtail_manual "${pages}" daemon ${name} ${name}.help
    DEPENDS ringtail_manual ${target} VERBATIM)
  install(FILES "${pages}/man8/${name}.8" DESTINATION "${CMAKE_INSTALL_MANDIR}/man8"
          COMPONENT ${component})
  set(page_files ${page_files} "${pages}/man8/${name}.8" PARENT_SCOPE)
endfunction()

function(ringtail_library_page name summary folder)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/${folder}/include/ringtail/")
  add_custom_command(OUTPUT "${pages}/man3/${name}.3"
    COMMAND ringtail_manual "${pages}" library ${name} "${summary}" ${ARGN}
    DEPENDS ringtail_manual ${ARGN} VERBATIM)
  install(FILES "${pages}/man3/${name}.3" DESTINATION "${CMAKE_INSTALL_MANDIR}/man3"
          COMPONENT development)
  set(page_files ${page_files} "${pages}/man3/${name}.3" PARENT_SCOPE)
endfunction()

ringtail_daemon_page(ringtaild ringtaild tools)
ringtail_daemon_page(ringtail_relayd ringtail-relayd relay)
ringtail_library_page(ringtail "record events from C and C++ programs" shm/tracer
                      ringtail.h ids.h dynamic.h context.h state.h probe.h value.h)
ringtail_library_page(ringtail-ctl "control tracing sessions from C" apps/lib/control
                      control.h triggers.h consumer.h)
add_custom_target(ringtail_pages ALL DEPENDS ${page_files})
