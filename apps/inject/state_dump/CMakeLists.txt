# Without exceptions these need no C++ runtime, which would allocate as it starts.
ringtail_library(loaded_objects
  SOURCES elf_file.cpp loaded_objects.cpp mapped_path.cpp object_facts.cpp)
target_compile_options(ringtail_loaded_objects PRIVATE -fno-exceptions)
ringtail_hot(ringtail_loaded_objects)

add_library(ringtail_state_dump SHARED state_dump.cpp)
add_library(Ringtail::state_dump ALIAS ringtail_state_dump)
set_target_properties(ringtail_state_dump PROPERTIES
  OUTPUT_NAME ringtail-state-dump EXPORT_NAME state_dump SOVERSION 0)
target_link_libraries(ringtail_state_dump PRIVATE Ringtail::tracer ringtail_loaded_objects)
target_compile_options(ringtail_state_dump PRIVATE -fno-exceptions -ftls-model=initial-exec)
ringtail_hot(ringtail_state_dump)
target_link_options(ringtail_state_dump PRIVATE "LINKER:-z,nodelete" "LINKER:-z,now")
if(NOT RINGTAIL_SANITIZE)
  target_link_options(ringtail_state_dump PRIVATE
    -static-libstdc++ -static-libgcc "LINKER:--exclude-libs,ALL")
endif()
# Nothing calls it, so --as-needed would drop it.
target_link_options(ringtail_state_dump INTERFACE
  "SHELL:-Wl,--push-state,--no-as-needed $<TARGET_FILE:$<TARGET_NAME:ringtail_state_dump>> -Wl,--pop-state")
install(TARGETS ringtail_state_dump EXPORT RingtailTargets
        LIBRARY COMPONENT tracer NAMELINK_COMPONENT development)
