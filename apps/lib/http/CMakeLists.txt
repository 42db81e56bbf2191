# Loaded only by the commands that speak HTTP, since libcurl and all that it needs would add
# milliseconds to the start of every other.
add_library(ringtail_http_module MODULE client.cpp module.cpp server.cpp)
set_target_properties(ringtail_http_module PROPERTIES OUTPUT_NAME ringtail-http
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/ringtail")
target_link_libraries(ringtail_http_module PRIVATE ringtail_wire PkgConfig::CURL PkgConfig::HTTPLIB)
ringtail_precompile(ringtail_http_module standard)
install(TARGETS ringtail_http_module LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/ringtail")

ringtail_library(http SOURCES load.cpp USES ringtail_client ${CMAKE_DL_LIBS})
add_dependencies(ringtail_http ringtail_http_module)
