#pragma once

// The read sections around LTTng's call sites, which keep a provider loaded while its probe runs.
//
// A program that is built with _LGPL_SOURCE has the read side inlined, so that side is fixed: the
// lower half of a thread's word counts its sections, and the outermost one copies the upper half
// from a global word. Here that half numbers the waits.

#include <lttng/urcu/static/urcu-ust.h>

#include <atomic>

#include "apps/compat/runtime/scratch.hpp"

/// Protected, so that this library finds its own even where LTTng's is loaded too.
extern "C" [[gnu::visibility("protected"),
             gnu::tls_model("initial-exec")]] constinit thread_local struct lttng_ust_urcu_reader*
    lttng_ust_urcu_reader;

namespace ringtail::ust_runtime {

/// What a thread has from its first event until it ends. Then a later thread takes it over.
struct Reader : lttng_ust_urcu_reader {
  Reader* next;
  std::atomic<bool> is_taken;
  /// Null in the one reader that threads share when there is no memory for their own.
  Scratch* scratch;
};

/// Takes no lock, and keeps `errno`.
[[gnu::cold]] Reader& register_reader();

inline Reader& this_reader() {
  auto* reader = static_cast<Reader*>(::lttng_ust_urcu_reader);
  return reader != nullptr ? *reader : register_reader();
}

/// Returns true once every section that had begun has ended. Returns false if the caller is in one
/// itself, or if one seems never to end, as after a `longjmp` out of it.
[[nodiscard]] bool wait_for_readers();

}  // namespace ringtail::ust_runtime
