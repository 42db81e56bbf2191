#include "apps/daemon/memory.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <sstream>

#include "protocol/os/file.hpp"

namespace ringtail::daemon {

void share_one_heap() { ::mallopt(M_ARENA_MAX, 1); }

void size_thread_stacks() {
  constexpr std::size_t kStack = 2 << 20;
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, kStack);
  ::pthread_setattr_default_np(&attributes);
  ::pthread_attr_destroy(&attributes);
}

void release_idle_memory() {
  std::istringstream mappings(read_file("/proc/self/smaps").value_or(""));
  char* start = nullptr;
  char* end = nullptr;
  bool is_read_only_file = false;
  for (std::string line; std::getline(mappings, line);) {
    void* first = nullptr;
    void* last = nullptr;
    std::array<char, 5> rights{};
    if (std::sscanf(line.c_str(), "%p-%p %4s", &first, &last, rights.data()) == 3) {
      start = static_cast<char*>(first);
      end = static_cast<char*>(last);
      is_read_only_file = rights[1] == '-' && rights[3] == 'p' && line.find(" /") != line.npos;
    }
    // Anonymous pages are changed ones: relocated tables, or a debugger's breakpoints.
    if (is_read_only_file && line.starts_with("Anonymous:") && line.ends_with(" 0 kB")) {
      ::madvise(start, static_cast<std::size_t>(end - start), MADV_DONTNEED);
    }
  }
  mappings.str({});
  ::malloc_trim(0);
}

}  // namespace ringtail::daemon
