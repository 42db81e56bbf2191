add_executable(kernel_program kernel_program.c)
target_link_libraries(kernel_program PRIVATE Threads::Threads)
# A sanitizer would add system calls and threads to those that the tests count.
target_compile_options(kernel_program PRIVATE -fno-sanitize=all)
target_link_options(kernel_program PRIVATE -fno-sanitize=all)
add_executable(kernel_stacks stacks_program.c)
target_compile_options(kernel_stacks PRIVATE -O2 -fomit-frame-pointer -fno-sanitize=all)
target_link_options(kernel_stacks PRIVATE -fno-sanitize=all)

add_library(kernel_old_shim MODULE old_kernel.c)
target_compile_options(kernel_old_shim PRIVATE -fno-sanitize=all)
target_link_options(kernel_old_shim PRIVATE -fno-sanitize=all)
target_link_libraries(kernel_old_shim PRIVATE ${CMAKE_DL_LIBS})
add_executable(kernel_alternating alternating.c)
target_link_libraries(kernel_alternating PRIVATE Ringtail::tracer)
add_executable(kernel_control control.c)
target_link_libraries(kernel_control PRIVATE Ringtail::control ringtail_lttng_ctl)

ringtail_test(recording
  SOURCES attach_test.cpp
          gaps_test.cpp kernel_test.cpp probes_test.cpp record_test.cpp sessions_test.cpp
          triggers_test.cpp why_test.cpp
  USES ringtail_messages
  NEEDS ringtail_cli ringtaild ringtail_relayd ringtail_lttng kernel_program kernel_alternating
        kernel_control kernel_old_shim kernel_stacks)
