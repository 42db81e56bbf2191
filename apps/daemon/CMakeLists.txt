add_executable(ringtaild init_system.cpp initial_sessions.cpp memory.cpp
                         main.cpp main_thread.cpp options.cpp)
target_link_libraries(ringtaild PRIVATE ringtail_actors ringtail_client ringtail_saved ringtail_flags
                                        ringtail_daemonize PkgConfig::SYSTEMD)
ringtail_precompile(ringtaild caf)
install(TARGETS ringtaild)

# systemd looks in lib/, whatever the machine's library directory. The units name programs without
# a path, which it finds below the same prefixes as the units: /usr and /usr/local.
set(units "${PROJECT_SOURCE_DIR}/packaging/systemd")
install(DIRECTORY "${units}/system" "${units}/user" DESTINATION lib/systemd
        PATTERN ringtail-relayd.service EXCLUDE)
install(FILES "${units}/sysusers.conf" DESTINATION lib/sysusers.d RENAME ringtail.conf)
