add_library(ringtail_ctl SHARED
  arena.cpp call.cpp channel_api.cpp consumer.cpp consumer_api.cpp
  destination.cpp event_api.cpp rotation_api.cpp
  saving_api.cpp session_api.cpp snapshot_api.cpp tracker_api.cpp
  notification_api.cpp trigger_api.cpp)
add_library(Ringtail::control ALIAS ringtail_ctl)
set_target_properties(ringtail_ctl PROPERTIES
  OUTPUT_NAME ringtail-ctl EXPORT_NAME control VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(ringtail_ctl PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/shm/tracer/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(ringtail_ctl PRIVATE ringtail_client ringtail_messages)
target_link_options(ringtail_ctl PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_dependencies(ringtail_ctl ringtail_calibrate)

install(TARGETS ringtail_ctl EXPORT RingtailTargets
        LIBRARY COMPONENT control NAMELINK_COMPONENT development)
install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" COMPONENT development)
