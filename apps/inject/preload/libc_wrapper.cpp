// Records the malloc family as lttng_ust_libc:*.

#include <link.h>
#include <malloc.h>
#include <ringtail/ringtail.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "apps/inject/preload/next.hpp"
#include "apps/inject/preload/permit.hpp"

extern "C" [[gnu::weak]] RINGTAIL_API int __sanitizer_install_malloc_and_free_hooks(
    void (*)(const volatile void*, std::size_t), void (*)(const volatile void*));

namespace {

using ringtail::preload::Next;

constinit Next<void*(std::size_t)> next_malloc("malloc");
constinit Next<void*(std::size_t, std::size_t)> next_calloc("calloc");
constinit Next<void*(void*, std::size_t)> next_realloc("realloc");
constinit Next<void(void*)> next_free("free");
constinit Next<void*(std::size_t, std::size_t)> next_memalign("memalign");
constinit Next<void*(std::size_t, std::size_t)> next_aligned_alloc("aligned_alloc");
constinit Next<int(void**, std::size_t, std::size_t)> next_posix_memalign("posix_memalign");
constinit Next<void*(std::size_t)> next_valloc("valloc");
constinit Next<void*(std::size_t)> next_pvalloc("pvalloc");

/// No lock is needed: the first allocation comes before, or with, the creation of a second thread.
bool is_looked_up = false;

/// All at once, since a later dlsym would discard an error that dlerror is to report.
[[gnu::always_inline]] inline void look_up_allocator() {
  if (!is_looked_up) [[unlikely]] {
    is_looked_up = true;
    next_malloc.get();
    next_calloc.get();
    next_realloc.get();
    next_free.get();
    next_memalign.get();
    next_aligned_alloc.get();
    next_posix_memalign.get();
    next_valloc.get();
    next_pvalloc.get();
  }
}

/// Whether a sanitizer reports its allocations, and whether the present one is a wrapper's.
bool has_hooks = false;
constinit thread_local volatile bool is_passing_on = false;

/// LeakSanitizer excuses the loader's blocks by the caller of malloc, so its calls leave no frame
/// of ours, and the hooks record them. Before the constructor has run, nothing is recorded anyway.
constinit ringtail::preload::CodeRange passed_straight_on = ringtail::preload::kAllCode;

template <class Function, class... Arguments>
[[gnu::noinline]] auto pass_to_sanitizer(Next<Function>& next, Arguments... arguments) {
  struct Passing {
    bool before = is_passing_on;
    ~Passing() { is_passing_on = before; }
  } const passing;
  is_passing_on = true;
  return next(arguments...);
}

template <class Function, class... Arguments>
[[gnu::always_inline]] inline auto pass_on(Next<Function>& next, Arguments... arguments) {
  look_up_allocator();
  if (has_hooks) [[unlikely]] {
    return pass_to_sanitizer(next, arguments...);
  }
  return next(arguments...);
}

void on_sanitizer_malloc(const volatile void* block, std::size_t size) {
  if (!is_passing_on) {
    RINGTAIL_WRAPPER_EVENT(lttng_ust_libc, malloc, (size, size), (ptr, const_cast<void*>(block)));
  }
}

void on_sanitizer_free(const volatile void* block) {
  if (!is_passing_on) {
    RINGTAIL_WRAPPER_EVENT(lttng_ust_libc, free, (ptr, const_cast<void*>(block)));
  }
}

const void* object_of(const void* address) {
  Dl_info place{};
  return ::dladdr(address, &place) != 0 ? place.dli_fbase : nullptr;
}

/// A sanitizer's `operator new`, `strdup` and others do not call malloc. One that is linked into
/// the program comes before the wrappers, which then cannot tell the tracer's calls from the rest.
__attribute__((constructor)) void hook_into_sanitizer() {
  if (__sanitizer_install_malloc_and_free_hooks != nullptr &&
      object_of(::dlsym(RTLD_DEFAULT, "malloc")) == object_of(&has_hooks)) {
    has_hooks = true;
    passed_straight_on = ringtail::preload::segment_at(_r_debug.r_brk);
    __sanitizer_install_malloc_and_free_hooks(on_sanitizer_malloc, on_sanitizer_free);
  } else {
    passed_straight_on = {};
  }
}

std::size_t page_size() { return static_cast<std::size_t>(::getpagesize()); }

}  // namespace

// LTTng has one event for aligned allocation. Recording the other functions as that one keeps every
// free paired with an allocation.
#define RINGTAIL_ALIGNED_EVENT(to, bytes, block) \
  RINGTAIL_WRAPPER_EVENT(lttng_ust_libc, memalign, (alignment, to), (size, bytes), (ptr, block))

#define RINGTAIL_PASS_LOADER_ON(call)                          \
  if (passed_straight_on.holds(__builtin_return_address(0))) { \
    look_up_allocator();                                       \
    return call;                                               \
  }

extern "C" {

RINGTAIL_API void* malloc(std::size_t size) noexcept {
  RINGTAIL_PASS_LOADER_ON(next_malloc(size))
  void* block = pass_on(next_malloc, size);
  RINGTAIL_WRAPPER_EVENT(lttng_ust_libc, malloc, (size, size), (ptr, block));
  return block;
}

RINGTAIL_API void* calloc(std::size_t count, std::size_t size) noexcept {
  RINGTAIL_PASS_LOADER_ON(next_calloc(count, size))
  void* block = pass_on(next_calloc, count, size);
  RINGTAIL_WRAPPER_EVENT(lttng_ust_libc, calloc, (nmemb, count), (size, size), (ptr, block));
  return block;
}

RINGTAIL_API void* realloc(void* old, std::size_t size) noexcept {
  RINGTAIL_PASS_LOADER_ON(next_realloc(old, size))
  void* block = pass_on(next_realloc, old, size);
  RINGTAIL_WRAPPER_EVENT(lttng_ust_libc, realloc, (in_ptr, old), (size, size), (ptr, block));
  return block;
}

RINGTAIL_API void free(void* block) noexcept {
  // glibc frees null pointers in a thread's last moments, too late for that thread's first event.
  using ringtail::preload::ThreadPhase;
  if (block != nullptr || ringtail::preload::thread_phase != ThreadPhase::fresh) {
    // Before the call, so that it precedes the event of whoever gets the address next.
    RINGTAIL_WRAPPER_EVENT(lttng_ust_libc, free, (ptr, block));
  }
  pass_on(next_free, block);
}

RINGTAIL_API void* memalign(std::size_t alignment, std::size_t size) noexcept {
  void* block = pass_on(next_memalign, alignment, size);
  RINGTAIL_ALIGNED_EVENT(alignment, size, block);
  return block;
}

RINGTAIL_API void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  void* block = pass_on(next_aligned_alloc, alignment, size);
  RINGTAIL_ALIGNED_EVENT(alignment, size, block);
  return block;
}

RINGTAIL_API void* valloc(std::size_t size) noexcept {
  void* block = pass_on(next_valloc, size);
  RINGTAIL_ALIGNED_EVENT(page_size(), size, block);
  return block;
}

RINGTAIL_API void* pvalloc(std::size_t size) noexcept {
  void* block = pass_on(next_pvalloc, size);
  RINGTAIL_ALIGNED_EVENT(page_size(), size, block);
  return block;
}

RINGTAIL_API int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  const int result = pass_on(next_posix_memalign, block, alignment, size);
  RINGTAIL_WRAPPER_EVENT(lttng_ust_libc, posix_memalign, (out_ptr, result == 0 ? *block : nullptr),
                         (alignment, alignment), (size, size), (result, result));
  return result;
}

}  // extern "C"
