ringtail_test(base SOURCES ../os/frame_test.cpp wire_test.cpp LABEL unit)
