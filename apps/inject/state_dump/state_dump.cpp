// Describes the process and what it has loaded to each session, as lttng_ust_statedump:*.

#include <fcntl.h>
#include <pthread.h>
#include <ringtail/ringtail.h>
#include <ringtail/state.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "apps/inject/state_dump/object_facts.hpp"

namespace ringtail::state_dump {
namespace {

bool with_name = true;
bool with_objects = true;

/// The child of a fork cannot ask the loader, whose lock another thread may have held.
constinit thread_local LoadedObjects objects_at_fork;

/// Whether a session records any event about objects. Without one, no file is opened.
bool objects_are_wanted() {
  const auto is_wanted = [](const std::int32_t& entry) {
    const auto* event =
        reinterpret_cast<const ringtail_event*>(reinterpret_cast<std::intptr_t>(&entry) + entry);
    return event->field_count > 1 &&
           __atomic_load_n(&event->site->armed, __ATOMIC_RELAXED) != nullptr;
  };
  return with_objects && std::any_of(__start_ringtail_events, __stop_ringtail_events, is_wanted);
}

using NameBuffer = std::array<char, 17>;

/// That of the main thread, whichever thread asks.
std::string_view process_name(NameBuffer& buffer) {
  const int fd = ::open("/proc/self/comm", O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    return program_invocation_short_name;
  }
  const ssize_t size = ::read(fd, buffer.data(), buffer.size());
  ::close(fd);
  return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) - 1 : 0};
}

/// Also releases `objects`.
void record_dump(LoadedObjects& objects) {
  RINGTAIL_EVENT(lttng_ust_statedump, start);
  if (NameBuffer buffer{}; with_name) {
    RINGTAIL_EVENT(lttng_ust_statedump, procname, (procname, process_name(buffer)));
  }
  for (const LoadedObject& object : objects.all()) {
    const ObjectFacts facts(object);
    RINGTAIL_EVENT(lttng_ust_statedump, bin_info, (baddr, RINGTAIL_HEX(facts.base)),
                   (memsz, facts.size), (path, facts.path), (is_pic, facts.is_pic),
                   (has_build_id, facts.has_build_id()), (has_debug_link, facts.has_debug_link()));
    RINGTAIL_RECORD_IDENTITY(lttng_ust_statedump, facts);
  }
  RINGTAIL_EVENT(lttng_ust_statedump, end);
  objects.release();
}

void take_if_wanted(LoadedObjects& objects) {
  if (objects_are_wanted()) {
    objects.take();
  }
}

void dump_for_session(void* /*data*/) {
  LoadedObjects objects;
  take_if_wanted(objects);
  record_dump(objects);
}

/// Readers look addresses up by process, so a child needs a dump of its own.
void dump_for_child() {
  const int saved_errno = errno;
  record_dump(objects_at_fork);
  errno = saved_errno;
}

__attribute__((constructor)) void offer_state_dump() {
  with_name = ::secure_getenv("LTTNG_UST_WITHOUT_PROCNAME_STATEDUMP") == nullptr;
  with_objects = ::secure_getenv("LTTNG_UST_WITHOUT_BADDR_STATEDUMP") == nullptr;
  ringtail_state_add(dump_for_session, nullptr);
  // After libringtail's handlers, so that the child's runs when it has its own identity.
  ::pthread_atfork([] { take_if_wanted(objects_at_fork); }, [] { objects_at_fork.release(); },
                   dump_for_child);
}

}  // namespace
}  // namespace ringtail::state_dump
