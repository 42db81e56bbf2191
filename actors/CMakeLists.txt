ringtail_library(client_actor
  SOURCES client/client_actor.cpp client/control_actor.cpp runtime/caf_actor.cpp
          runtime/task.cpp
  USES ringtail_messages CAF::core Threads::Threads)

# In a unity build GCC takes each coroutine's frame for a type of a header.
target_compile_options(ringtail_client_actor PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# What the actors know and decide. It is apart so that it is compiled and tested without CAF.
ringtail_library(model
  SOURCES app/memory_room.cpp app/program.cpp
          catalog/planner.cpp
          channel/rule_report.cpp channel/selector.cpp
          runtime/frame_budget.cpp runtime/listener.cpp
          session/counter_check.cpp session/session_files.cpp
          stream/buffer_maker.cpp stream/ring_budget.cpp
          trigger/captures.cpp trigger/event_watch.cpp trigger/notification_queues.cpp
          trigger/rotation_cycles.cpp trigger/slow_spans.cpp trigger/span_watch.cpp
          trigger/trigger.cpp trigger/trigger_report.cpp trigger/trigger_store.cpp trigger/watch.cpp
          users/users.cpp
  USES ringtail_reader ringtail_relay_sink ringtail_store)
target_compile_definitions(ringtail_model PRIVATE
  RINGTAIL_MAJOR=${PROJECT_VERSION_MAJOR} RINGTAIL_MINOR=${PROJECT_VERSION_MINOR})

ringtail_library(session_actors
  SOURCES app/app_actor.cpp app/app_registry.cpp
          catalog/catalog_actor.cpp catalog/journal.cpp
          channel/channel_actor.cpp
          kernel/kernel_actor.cpp
          programs/programs_actor.cpp
          runtime/acceptor.cpp runtime/peer_socket.cpp runtime/poller.cpp
          session/recorder.cpp session/session_actor.cpp session/session_commands.cpp
          session/session_output.cpp session/session_status.cpp session/session_table.cpp
          session/session_threads.cpp
          stream/stream_actor.cpp
  USES ringtail_client_actor ringtail_kernel ringtail_model spdlog::spdlog)

ringtail_library(actors
  SOURCES service/connection_actor.cpp service/service_actor.cpp service/session_loader.cpp
          service/sessions.cpp
          trigger/notification_readers.cpp trigger/rule_session.cpp trigger/trigger_actor.cpp
          trigger/trigger_registry.cpp trigger/trigger_table.cpp
  USES ringtail_saved ringtail_session_actors)
target_compile_definitions(ringtail_actors PRIVATE RINGTAIL_VERSION="${PROJECT_VERSION}")

foreach(target ringtail_client_actor ringtail_session_actors ringtail_actors)
  ringtail_precompile(${target} caf)
endforeach()
