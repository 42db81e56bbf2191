ringtail_compat_library(ringtail_agent NAME ringtail-agent SOVERSION 0 SOURCES native/loggers.cpp)
add_custom_target(ringtail_agents DEPENDS ringtail_agent)

foreach(module __init__ _hooks _sites)
  ringtail_compat_file(python/lttngust/${module}.py python/lttngust/${module}.py)
endforeach()

find_package(Java 11 QUIET COMPONENTS Development)
if(Java_FOUND)
  file(REAL_PATH "${Java_JAVAC_EXECUTABLE}" javac)
  cmake_path(SET jdk_include NORMALIZE "${javac}/../../include")
  find_path(RINGTAIL_JNI_INCLUDE jni.h HINTS "${jdk_include}")
endif()
if(NOT Java_FOUND OR NOT RINGTAIL_JNI_INCLUDE)
  message(STATUS "No JDK 11 or later: the Java logging agents are not built")
  return()
endif()
target_sources(ringtail_agent PRIVATE native/jni.cpp)
target_include_directories(ringtail_agent SYSTEM PRIVATE
  "${RINGTAIL_JNI_INCLUDE}" "${RINGTAIL_JNI_INCLUDE}/linux")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS java/*.java)
find_file(RINGTAIL_LOG4J_API log4j-api.jar PATHS /usr/share/java)
find_file(RINGTAIL_LOG4J_CORE log4j-core.jar PATHS /usr/share/java)
if(RINGTAIL_LOG4J_API AND RINGTAIL_LOG4J_CORE)
  # The processor writes the index in which Log4j finds the appender. The three warnings that are
  # turned off are about Log4j's own jars.
  set(javac_flags -Xlint:all,-processing,-path,-classfile
    -cp "${RINGTAIL_LOG4J_API}:${RINGTAIL_LOG4J_CORE}"
    -processor org.apache.logging.log4j.core.config.plugins.processor.PluginProcessor)
else()
  message(STATUS "No Log4j 2: its logging agent is not built")
  list(FILTER sources EXCLUDE REGEX "/log4j2/[^/]*$")
  set(javac_flags -Xlint:all)
endif()
if(RINGTAIL_WERROR)
  list(APPEND javac_flags -Werror)
endif()

set(directory "${PROJECT_BINARY_DIR}/${RINGTAIL_COMPAT_DIR}/java")
add_custom_command(OUTPUT "${directory}/ringtail-agents.jar"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf classes
  COMMAND "${CMAKE_COMMAND}" -E make_directory classes "${directory}"
  COMMAND "${Java_JAVAC_EXECUTABLE}" -J-XX:TieredStopAtLevel=1 --release 11 ${javac_flags}
          -d classes ${sources}
  COMMAND "${Java_JAR_EXECUTABLE}" cf "${directory}/ringtail-agents.jar" -C classes .
  DEPENDS ${sources} VERBATIM)
add_custom_target(ringtail_java_agents ALL DEPENDS "${directory}/ringtail-agents.jar")
add_dependencies(ringtail_agents ringtail_java_agents)
install(FILES "${directory}/ringtail-agents.jar" DESTINATION "${RINGTAIL_COMPAT_DIR}/java")
