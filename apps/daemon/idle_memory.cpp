#include "apps/daemon/idle_memory.hpp"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <span>

namespace ringtail::daemon {
namespace {

int release_tables(dl_phdr_info* object, std::size_t /*size*/, void* /*data*/) {
  const auto page = static_cast<std::uintptr_t>(::getpagesize());
  for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    // Nothing has changed these pages. Code may hold a debugger's breakpoints.
    if (segment.p_type != PT_LOAD || segment.p_flags != PF_R) {
      continue;
    }
    const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    const std::uintptr_t first = (start + page - 1) / page * page;
    if (const std::uintptr_t end = (start + segment.p_filesz) / page * page; first < end) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
      ::madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
    }
  }
  return 0;
}

}  // namespace

void release_idle_memory() {
  ::malloc_trim(0);
  ::dl_iterate_phdr(release_tables, nullptr);
}

}  // namespace ringtail::daemon
