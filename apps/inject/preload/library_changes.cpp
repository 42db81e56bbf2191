#include "apps/inject/preload/library_changes.hpp"

#include <pthread.h>
#include <ringtail/ringtail.h>

#include <atomic>
#include <cerrno>
#include <utility>

#include "apps/inject/state_dump/object_facts.hpp"

namespace ringtail::preload {
namespace {

using state_dump::LoadedObject;
using state_dump::LoadedObjects;

/// Empty until the constructor has run.
constinit LoadedObjects known_objects;

/// Calls that are yet to be accounted for. The thread that raises it from 0 works for them all:
/// a mutex would be recorded by --locks, and could deadlock with the loader's own.
constinit std::atomic<unsigned> pending_changes{0};

void compare_with_known() {
  LoadedObjects now;
  now.take();
  if (now.all().empty()) {
    return;
  }
  LoadedObjects before = std::exchange(known_objects, now);
  for (const LoadedObject& object : before.all()) {
    if (!now.contains(object)) {
      RINGTAIL_EVENT(lttng_ust_lib, unload, (baddr, RINGTAIL_HEX(object.base)));
    }
  }
  for (const LoadedObject& object : now.all()) {
    if (!before.all().empty() && !before.contains(object)) {
      const state_dump::ObjectFacts facts(object);
      RINGTAIL_EVENT(lttng_ust_lib, load, (baddr, RINGTAIL_HEX(facts.base)), (memsz, facts.size),
                     (path, facts.path), (has_build_id, facts.has_build_id()),
                     (has_debug_link, facts.has_debug_link()));
      RINGTAIL_RECORD_IDENTITY(lttng_ust_lib, facts);
    }
  }
  before.release();
}

__attribute__((constructor)) void note_first_libraries() {
  record_library_changes();
  ::pthread_atfork(nullptr, nullptr, [] { pending_changes = 0; });
}

}  // namespace

void record_library_changes() {
  if (pending_changes++ != 0) {
    return;
  }
  const int saved_errno = errno;
  for (unsigned taken = 1; taken != 0; taken = pending_changes -= taken) {
    compare_with_known();
  }
  errno = saved_errno;
}

}  // namespace ringtail::preload
