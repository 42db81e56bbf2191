// What the constructors and destructors of call sites and providers call.

#include "apps/compat/runtime/registration.hpp"

#include <pthread.h>
#include <ringtail/probe.h>

#include <mutex>
#include <new>

#include "apps/compat/runtime/readers.hpp"
#include "apps/compat/runtime/tracepoint_table.hpp"
#include "apps/compat/ust/unrecorded_mutex.hpp"
#include "protocol/os/system.hpp"

namespace ringtail::ust_runtime {
namespace {

constinit ust::UnrecordedMutex table_mutex;
constinit std::atomic<bool> runs_destructors = true;

/// Never destroyed: modules are removed until the very end of the process.
struct Lasting {
  TracepointTable table;
  std::list<TracepointTable::Retired> perhaps_in_use;
};

Lasting& lasting() {
  static auto* const all = new Lasting;
  return *all;
}

/// Gives 0 or a negated errno, once no thread is running what `change` has removed.
template <class Change>
int change_table(const Change& change) noexcept {
  const KeepErrno keep_errno;
  try {
    std::list<TracepointTable::Retired> retired(1);
    std::unique_lock lock(table_mutex);
    const Result<> changed = change(lasting().table);
    retired.front() = lasting().table.take_retired();
    lock.unlock();
    if (!retired.front().is_empty() && !wait_for_readers()) {
      lock.lock();
      lasting().perhaps_in_use.splice(lasting().perhaps_in_use.end(), retired);
    }
    return changed                                             ? 0
           : changed.error().code == ErrorCode::already_exists ? -EEXIST
           : changed.error().code == ErrorCode::not_found      ? -ENOENT
                                                               : -EINVAL;
  } catch (const std::bad_alloc&) {
    return -ENOMEM;
  }
}

template <class Argument, class Given>
int call_table(void (TracepointTable::*member)(Argument), const Given& given) noexcept {
  return change_table([&](TracepointTable& table) {
    (table.*member)(given);
    return Result<>();
  });
}

[[gnu::constructor]] void keep_table_whole_across_fork() {
  // Any call makes libringtail set its handlers. Ours then locks first, as `change_table` does.
  ringtail_is_enabled("");
  const auto unlock = [] { table_mutex.unlock(); };
  ::pthread_atfork([] { table_mutex.lock(); }, unlock, unlock);
}

}  // namespace
}  // namespace ringtail::ust_runtime

using namespace ringtail::ust_runtime;

extern "C" {

void ringtail_lttng_add_provider(const lttng_ust_probe_desc* provider) noexcept {
  call_table(&TracepointTable::add_provider, *provider);
}

void ringtail_lttng_remove_provider(const lttng_ust_probe_desc* provider) noexcept {
  call_table(&TracepointTable::remove_provider, provider);
}

RINGTAIL_API int lttng_ust_tracepoint_module_register(lttng_ust_tracepoint* const* first,
                                                      int count) {
  return call_table(&TracepointTable::add_module,
                    std::span(first, static_cast<std::size_t>(count)));
}

RINGTAIL_API int lttng_ust_tracepoint_module_unregister(lttng_ust_tracepoint* const* first) {
  return call_table(&TracepointTable::remove_module, first);
}

RINGTAIL_API int lttng_ust_tracepoint_provider_register(const char* provider, const char* event,
                                                        void (*function)(), void* data,
                                                        const char* signature) {
  return change_table([&](TracepointTable& table) {
    return table.add_callback({full_name(provider, event), signature, {function, data}});
  });
}

RINGTAIL_API int lttng_ust_tracepoint_provider_unregister(const char* provider, const char* event,
                                                          void (*function)(), void* data) {
  return change_table([&](TracepointTable& table) {
    return table.remove_callback(full_name(provider, event), {function, data});
  });
}

RINGTAIL_API void lttng_ust_tp_disable_destructors() { runs_destructors = false; }
RINGTAIL_API int lttng_ust_tp_get_destructors_state() { return runs_destructors ? 1 : 0; }

}  // extern "C"
