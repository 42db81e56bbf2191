# The report's page is compiled in, so that the program needs no files beside it.
set(page_scripts page/model.js page/drawing.js page/navigation.js page/sections.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             page/page.html page/page.css ${page_scripts})
set(page_script "")
foreach(script IN LISTS page_scripts)
  file(READ ${script} text)
  string(APPEND page_script "${text}")
endforeach()
file(READ page/page.css page_style)
file(READ page/page.html page)
string(CONFIGURE "${page}" page @ONLY)
string(REGEX REPLACE "%DATA%.*" "" page_before_data "${page}")
string(REGEX REPLACE ".*%DATA%" "" page_after_data "${page}")
configure_file(page/page.cpp.in page.cpp @ONLY)

ringtail_library(reading
  SOURCES
    ${CMAKE_CURRENT_BINARY_DIR}/page.cpp
    durations.cpp
    escape.cpp
    event_json.cpp
    event_text.cpp
    export.cpp
    export_csv.cpp
    export_perfetto.cpp
    heap.cpp
    histogram.cpp
    identity.cpp
    object_file.cpp
    output.cpp
    progress.cpp
    report.cpp
    selection.cpp
    source.cpp
    source_lines.cpp
    spans.cpp
    statistics.cpp
    stats.cpp
    stats_json.cpp
    stats_text.cpp
    symbols.cpp
    tail.cpp
    threads.cpp
    time_range.cpp
    time_text.cpp
    timeline.cpp
    typed_time.cpp
    value_text.cpp
    view.cpp
  USES ringtail_reader ringtail_rules fmt::fmt PkgConfig::DW)
ringtail_hot(ringtail_reading)
