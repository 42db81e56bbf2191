ringtail_library(session
  SOURCES channel_edits.cpp channel_settings.cpp checks.cpp context_edits.cpp destination.cpp
          domains.cpp edits.cpp kernel_rules.cpp probe_spec.cpp rotation_edits.cpp
          rule_edits.cpp snapshot_edits.cpp tracker_edits.cpp trackers.cpp trigger_checks.cpp
  USES ringtail_rules)
add_subdirectory(saved)
