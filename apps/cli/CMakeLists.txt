# Each folder includes only those before it.
set(folders invocation replies arguments record commands front_end)
list(TRANSFORM folders APPEND /*.cpp)
file(GLOB sources CONFIGURE_DEPENDS ${folders})

ringtail_library(commands
  SOURCES ${sources}
  USES ringtail_analysis ringtail_client ringtail_client_actor ringtail_converters ringtail_flags
       ringtail_probes ringtail_store ringtail_ui nlohmann_json::nlohmann_json)

add_executable(ringtail_cli main.cpp)
set_target_properties(ringtail_cli PROPERTIES OUTPUT_NAME ringtail)
target_link_libraries(ringtail_cli PRIVATE ringtail_commands)
add_dependencies(ringtail_cli ringtail_calibrate)
install(TARGETS ringtail_cli)
