ringtail_test(compat
  SOURCES compat_fixture.cpp lttng_peer.cpp preload_test.cpp provider_test.cpp saved_test.cpp
  NEEDS ringtail_cli ringtaild ringtail_ust ringtail_preload
  UNSANITIZED)
target_compile_definitions(compat_test PRIVATE
  RINGTAIL_LIBRARY_DIR="${CMAKE_INSTALL_LIBDIR}"
  RINGTAIL_SANITIZE_FLAG="${sanitize_flag}")
