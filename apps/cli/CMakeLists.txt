add_subdirectory(read)

# Apart from the commands, so that the relay does not link CAF.
ringtail_library(flags SOURCES command.cpp command_line.cpp USES ringtail_rules CLI11::CLI11 fmt::fmt)

ringtail_library(commands
  SOURCES
    command_tables.cpp
    commands.cpp
    compat_env.cpp
    completion.cpp
    console.cpp
    control/calibrate.cpp
    control/channels.cpp
    control/destination_flags.cpp
    control/listing.cpp
    control/rotation.cpp
    control/saving.cpp
    control/sessions.cpp
    control/snapshots.cpp
    control/trackers.cpp
    front_end.cpp
    invocation.cpp
    read/flags.cpp
    record/descendants.cpp
    record/door.cpp
    record/group_witness.cpp
    record/kernel_recording.cpp
    record/launch.cpp
    record/log_rules.cpp
    record/preloads.cpp
    record/record.cpp
    record/recording_daemon.cpp
    record/summary.cpp
    record/supervision.cpp
    record/traced_command.cpp
    recover.cpp
    kernel_flags.cpp setting_flags.cpp
    status_json.cpp
    status_text.cpp
    trace_argument.cpp
    triggers/event_rule_flags.cpp
    triggers/snapshot_on.cpp
    triggers/trigger_flags.cpp
    triggers/trigger_output.cpp
    triggers/triggers.cpp
  USES
    ringtail_client
    ringtail_client_actor
    ringtail_store
    ringtail_flags
    ringtail_reading
    ringtail_rules
    fmt::fmt
    nlohmann_json::nlohmann_json)
target_compile_definitions(ringtail_commands PUBLIC RINGTAIL_VERSION_TEXT="${PROJECT_VERSION}")

add_executable(ringtail_cli main.cpp)
set_target_properties(ringtail_cli PROPERTIES OUTPUT_NAME ringtail)
target_link_libraries(ringtail_cli PRIVATE ringtail_commands)
add_dependencies(ringtail_cli ringtail_calibrate)
install(TARGETS ringtail_cli)
