# The report's page is compiled in, so that the program needs no files beside it.
set(page_scripts model.js drawing.js navigation.js sections.js)
list(TRANSFORM page_scripts PREPEND report/page/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             report/page/page.html report/page/page.css ${page_scripts})
set(page_script "")
foreach(script IN LISTS page_scripts)
  file(READ ${script} text)
  string(APPEND page_script "${text}")
endforeach()
file(READ report/page/page.css page_style)
file(READ report/page/page.html page)
string(CONFIGURE "${page}" page @ONLY)
string(REGEX REPLACE "%DATA%.*" "" page_before_data "${page}")
string(REGEX REPLACE ".*%DATA%" "" page_after_data "${page}")
configure_file(report/page/page.cpp.in page.cpp @ONLY)

# Each folder includes only those before it. Those after `model` only present it.
set(folders text source model names why flame export view stats diff report)
list(TRANSFORM folders APPEND /*.cpp)
file(GLOB sources CONFIGURE_DEPENDS ${folders})

ringtail_library(analysis
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/page.cpp ${sources}
  USES ringtail_reader ringtail_rules ringtail_symbols Boost::headers fmt::fmt PkgConfig::DW)
target_include_directories(ringtail_analysis SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
ringtail_hot(ringtail_analysis)

# These present the model to other tools. Apart, so that the two compile side by side.
file(GLOB sources CONFIGURE_DEPENDS cut/*.cpp otlp/*.cpp metrics/*.cpp)
ringtail_library(converters SOURCES ${sources} USES ringtail_analysis ringtail_http)
target_include_directories(ringtail_converters SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
ringtail_hot(ringtail_converters)
