# Built as Debian builds programs: optimised, and without frame pointers.
add_executable(why_planted planted.cpp)
target_compile_options(why_planted PRIVATE -O2 -g -fomit-frame-pointer -fno-sanitize=all)
target_link_libraries(why_planted PRIVATE Ringtail::tracer Threads::Threads)

ringtail_test(why
  SOURCES causes_test.cpp flame_test.cpp
          other_commands_test.cpp planted_test.cpp states_test.cpp ../kernel/kernel_test.cpp
  USES fmt::fmt
  NEEDS ringtail_cli ringtaild service_example why_planted)
