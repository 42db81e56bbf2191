ringtail_library(sinks
  SOURCES files/archives.cpp files/disk_reserve.cpp files/file_cycle.cpp files/file_sink.cpp
          files/output_directory.cpp files/packet_index.cpp files/packet_writer.cpp
          files/sealing.cpp files/stream_files.cpp memory/memory_sink.cpp trace.cpp
  USES ringtail_messages ringtail_metadata_writer ringtail_program_messages Boost::headers)
ringtail_hot(ringtail_sinks)

# Apart, so that programs that only read or recover traces do not load OpenSSL.
ringtail_library(relay_sink
  SOURCES factory/open_sink.cpp relay/clock_dialogue.cpp relay/connection.cpp relay/dial.cpp
          relay/link.cpp relay/outbox.cpp relay/relay_sink.cpp relay/send_log.cpp relay/sender.cpp
          relay/tls.cpp
  USES ringtail_sinks ringtail_worker OpenSSL::SSL)
