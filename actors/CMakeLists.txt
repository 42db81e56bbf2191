ringtail_library(model
  SOURCES model/captures.cpp model/counter_check.cpp
          model/event_watch.cpp model/notification_queues.cpp model/planner.cpp
          model/program.cpp model/rotation_cycles.cpp model/rule_report.cpp model/session_files.cpp
          model/tenant.cpp model/trigger.cpp model/trigger_report.cpp model/trigger_store.cpp
          model/memory_room.cpp model/ring_budget.cpp model/users.cpp
  USES ringtail_store ringtail_reader ringtail_relay_sink)
target_compile_definitions(ringtail_model PRIVATE
  RINGTAIL_MAJOR=${PROJECT_VERSION_MAJOR} RINGTAIL_MINOR=${PROJECT_VERSION_MINOR})

ringtail_library(client_actor
  SOURCES client_actor.cpp control_actor.cpp
  USES ringtail_messages CAF::core Threads::Threads)

ringtail_library(actors
  SOURCES acceptor.cpp app_actor.cpp channel_actor.cpp connection_actor.cpp frame_budget.cpp
          listener.cpp notification_desk.cpp peer_socket.cpp poller.cpp program_directory.cpp
          service_actor.cpp session_actor.cpp session_commands.cpp session_directory.cpp
          session_kernel.cpp session_loader.cpp session_output.cpp session_programs.cpp
          session_status.cpp stream_actor.cpp trigger_directory.cpp trigger_runner.cpp
          trigger_watcher.cpp
  USES ringtail_model ringtail_kernel ringtail_saved CAF::core spdlog::spdlog)
target_compile_definitions(ringtail_actors PRIVATE RINGTAIL_VERSION="${PROJECT_VERSION}")

foreach(target ringtail_client_actor ringtail_actors)
  ringtail_precompile(${target} caf)
endforeach()
