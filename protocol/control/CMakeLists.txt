ringtail_library(control
  SOURCES channel_edits.cpp channel_settings.cpp codec.cpp context_edits.cpp destination.cpp domains.cpp
          kernel_rules.cpp
          rotation_edits.cpp rule_edits.cpp session_checks.cpp session_edits.cpp snapshot_edits.cpp tracker_edits.cpp trackers.cpp
          trigger_checks.cpp
  USES ringtail_rules)
