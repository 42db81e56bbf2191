#include "shm/tracer/unlocked_memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>

#include "protocol/os/system.hpp"
#include "shm/tracer/capabilities.hpp"

namespace ringtail::tracer {
namespace {

std::atomic<bool> locks_future_mappings;

}  // namespace

bool may_lock(std::size_t size) {
  constexpr std::size_t kTimesOver = 16;
  rlimit limit{};
  return (::getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur / kTimesOver >= size) ||
         Capabilities::of(0).value_or(Capabilities()).has(CAP_IPC_LOCK);
}

void note_future_locking() { locks_future_mappings = true; }

bool must_map_unlocked(std::size_t size) { return locks_future_mappings && !may_lock(size); }

std::byte* map_unlocked(std::size_t size, int protection, int flags, int fd, off_t offset) {
  // A mapping that grows keeps its flags, so only one page is ever counted.
  const auto page = static_cast<std::size_t>(::getpagesize());
  void* seed = ::mmap(nullptr, page, protection, flags, fd, offset);
  if (seed == MAP_FAILED) {
    return nullptr;
  }
  ::syscall(SYS_munlock, seed, page);
  void* whole = ::mremap(seed, page, size, MREMAP_MAYMOVE);
  if (whole == MAP_FAILED) {
    const KeepErrno keep_errno;
    ::munmap(seed, page);
    return nullptr;
  }
  return static_cast<std::byte*>(whole);
}

}  // namespace ringtail::tracer
