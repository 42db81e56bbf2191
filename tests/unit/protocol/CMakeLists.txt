ringtail_test(protocol
  SOURCES ctf/reader/metadata_test.cpp ctf/reader/trace_reader_test.cpp ctf/trace_schema_test.cpp
          os/frame_test.cpp
          rules/filter_load_test.cpp rules/filter_parser_test.cpp rules/filter_property_test.cpp
          rules/filter_test.cpp rules/marker_format_test.cpp rules/rule_test.cpp
          session/channel_edits_test.cpp session/probe_spec_test.cpp session/rule_edits_test.cpp session/session_edits_test.cpp
          session/trackers_test.cpp session/saved/reader_test.cpp session/saved/round_trip_test.cpp
          wire/wire_test.cpp
  USES ringtail_messages ringtail_metadata_writer ringtail_reader ringtail_saved)
target_compile_definitions(protocol_test PRIVATE
  SAVED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/session/saved")
