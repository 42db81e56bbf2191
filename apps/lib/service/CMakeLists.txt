add_library(ringtail_service SHARED service.cpp)
add_library(Ringtail::service ALIAS ringtail_service)
# Its messages are C++ structs that grow from release to release, so a host is tied to one.
set_target_properties(ringtail_service PROPERTIES
  OUTPUT_NAME ringtail-service EXPORT_NAME service
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})
target_include_directories(ringtail_service PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(ringtail_service PUBLIC cxx_std_20)
target_link_libraries(ringtail_service
  PRIVATE ringtail_actors
  INTERFACE "$<BUILD_INTERFACE:CAF::core>" "$<INSTALL_INTERFACE:caf_core>")
ringtail_precompile(ringtail_service caf)
target_link_options(ringtail_service PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# The library includes each of these headers, so it is linked again whenever one has changed.
set(staged "${CMAKE_CURRENT_BINARY_DIR}/include")
add_custom_command(TARGET ringtail_service POST_BUILD
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DSTAGED=${staged}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/StageHeaders.cmake"
  VERBATIM)

install(TARGETS ringtail_service EXPORT RingtailTargets
        LIBRARY COMPONENT service NAMELINK_COMPONENT development)
install(DIRECTORY "${staged}/" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" COMPONENT development)
