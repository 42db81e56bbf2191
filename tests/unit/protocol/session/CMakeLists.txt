ringtail_test(session_model
  SOURCES channel_edits_test.cpp rule_edits_test.cpp session_edits_test.cpp trackers_test.cpp
  USES ringtail_messages LABEL unit)
