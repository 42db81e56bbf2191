add_executable(ringtaild daemonize.cpp init_system.cpp main.cpp main_thread.cpp options.cpp)
target_link_libraries(ringtaild PRIVATE ringtail_actors ringtail_client CLI11::CLI11 PkgConfig::SYSTEMD)
target_compile_definitions(ringtaild PRIVATE RINGTAIL_VERSION="${PROJECT_VERSION}")
# It only starts and stops the actors.
target_compile_options(ringtaild PRIVATE -O0)
install(TARGETS ringtaild)
