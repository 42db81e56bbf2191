#include <ringtail/ringtail.h>

/// AddressSanitizer refuses to start behind a preloaded library, lest that keep calls from it. Ours
/// pass each one on. Unlike ASAN_OPTIONS, this holds whatever a script puts in that variable.
extern "C" [[gnu::no_sanitize_address]] RINGTAIL_API const char* __asan_default_options() {
  return "verify_asan_link_order=0";
}
