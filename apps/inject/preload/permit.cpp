#include "apps/inject/preload/permit.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <cerrno>
#include <climits>
#include <span>

namespace ringtail::preload {

constinit std::array<CodeRange, 3> tracer_code{kAllCode};
constinit thread_local ThreadPhase thread_phase = ThreadPhase::fresh;

namespace {

/// glibc keeps the values of this many keys in the thread itself, and allocates room for others.
constexpr pthread_key_t kKeysWithoutAllocation = 32;

pthread_key_t exit_key;

/// The segment that holds the function `name`.
CodeRange segment_of(const char* name) {
  return segment_at(reinterpret_cast<std::uintptr_t>(::dlsym(RTLD_NEXT, name)));
}

CodeRange body_of(const char* name) {
  const void* function = ::dlsym(RTLD_NEXT, name);
  Dl_info place{};
  void* symbol = nullptr;
  if (::dladdr1(function, &place, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr) {
    return {};
  }
  return {reinterpret_cast<std::uintptr_t>(function), static_cast<ElfW(Sym)*>(symbol)->st_size};
}

/// The tracer releases what it holds for a thread in a key's destructor, and an event after the
/// last round of those would leak it again. So this one stays for all rounds but the last, which
/// lets the program's own destructors be recorded, and then stops the recording.
void count_exit_round(void* value) {
  const auto round = reinterpret_cast<std::uintptr_t>(value);
  if (round + 1 < PTHREAD_DESTRUCTOR_ITERATIONS) {
    ::pthread_setspecific(exit_key, reinterpret_cast<void*>(round + 1));
  } else {
    thread_phase = ThreadPhase::finished;
  }
}

__attribute__((constructor)) void find_tracer_code() {
  if (::pthread_key_create(&exit_key, count_exit_round) != 0) {
    return;
  }
  // liburcu sets its key, which is older than ours, while it holds the lock that a thread's first
  // event takes.
  if (exit_key >= kKeysWithoutAllocation && tracer_code[2].size == 0) {
    tracer_code[2] = body_of("pthread_setspecific");
  }
  tracer_code[1] = segment_of("urcu_bp_register");
  tracer_code[0] = segment_of("ringtail_add_module");
}

}  // namespace

CodeRange segment_at(std::uintptr_t address) {
  CodeRange range{address, 0};
  const auto search = [](dl_phdr_info* object, std::size_t /*size*/, void* state) {
    auto& found = *static_cast<CodeRange*>(state);
    for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const std::uintptr_t begin = object->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD && found.begin - begin < segment.p_memsz) {
        found = {begin, segment.p_memsz};
        return 1;
      }
    }
    return 0;
  };
  ::dl_iterate_phdr(search, &range);
  return range;
}

void permit_nothing() { tracer_code[2] = kAllCode; }

void watch_for_thread_exit() {
  const int saved_errno = errno;
  ::pthread_setspecific(exit_key, reinterpret_cast<void*>(1));
  errno = saved_errno;
}

}  // namespace ringtail::preload
