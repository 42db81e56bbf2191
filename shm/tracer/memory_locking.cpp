#include "shm/tracer/memory_locking.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <cstdlib>
#include <cstring>

#include "protocol/os/file.hpp"
#include "shm/tracer/confinement.hpp"
#include "shm/tracer/rights.hpp"
#include "shm/tracer/runtime.hpp"
#include "shm/tracer/undisturbed.hpp"
#include "shm/tracer/unlocked_memory.hpp"

namespace ringtail::tracer {
namespace {

using Ranges = std::vector<std::span<std::byte>>;

std::size_t total_size(const Ranges& ranges) {
  std::size_t total = 0;
  for (const auto& range : ranges) {
    total += range.size();
  }
  return total;
}

/// All of the process's mappings but the `rings`; none if /proc is not there.
Ranges mappings_apart_from(const Ranges& rings) {
  Ranges found;
  const std::string maps = read_file("/proc/self/maps").value_or("");
  for (const char* line = maps.c_str(); *line != '\0';) {
    char* rest = nullptr;
    auto* begin = reinterpret_cast<std::byte*>(std::strtoull(line, &rest, 16));
    auto* end = reinterpret_cast<std::byte*>(std::strtoull(rest + 1, &rest, 16));
    if (std::ranges::none_of(rings, [&](const auto& ring) {
          return ring.data() <= begin && begin < ring.data() + ring.size();
        })) {
      found.emplace_back(begin, end);
    }
    line = ::strchrnul(rest, '\n');
    line += std::strspn(line, "\n");
  }
  return found;
}

/// What mlockall would have done if the `rings` were not there. It refuses by the size of the whole
/// address space.
bool lock_apart_from(const Ranges& rings, int flags, int (*mlockall)(int)) {
  const Ranges programs = mappings_apart_from(rings);
  if (rlimit limit{}; programs.empty() || ::getrlimit(RLIMIT_MEMLOCK, &limit) != 0 ||
                      total_size(programs) > limit.rlim_cur) {
    return false;
  }
  if ((flags & MCL_FUTURE) != 0 && mlockall(flags & ~MCL_CURRENT) != 0) {
    return false;
  }
  for (const auto& range : programs) {
    // As mlockall does, this goes on past mappings that cannot be filled.
    ::syscall(SYS_mlock2, range.data(), range.size(),
              (flags & MCL_ONFAULT) != 0 ? MLOCK_ONFAULT : 0);
  }
  return true;
}

/// Returns the errno, or 0.
int lock_beside_rings(Registry& registry, int flags, int (*mlockall)(int)) {
  // Our thread could be mapping rings that the registry does not have yet.
  const ThreadAside aside;
  const Undisturbed undisturbed;
  const std::scoped_lock lock(registry.mutex);
  int failure = mlockall(flags) == 0 ? 0 : errno;
  try {
    Ranges rings;
    registry.for_each_buffer([&](const MappedBuffer& buffer) {
      std::ranges::copy(buffer.ranges(), std::back_inserter(rings));
    });
    if (failure == ENOMEM && lock_apart_from(rings, flags, mlockall)) {
      failure = 0;
    } else if (failure == 0 && !may_lock(total_size(rings))) {
      for (const auto& ring : rings) {
        ::munlock(ring.data(), ring.size());
      }
    }
  } catch (const std::exception&) {
    // Out of memory, so libc's answer stands.
    return failure;
  }
  return failure;
}

}  // namespace

int lock_program_memory(int flags, int (*mlockall)(int)) {
  // Before the call, so that no mapping slips in between. It does no harm if the call fails.
  if ((flags & MCL_FUTURE) != 0) {
    note_future_locking();
  }
  Runtime* runtime = Runtime::for_wrapper();
  if (runtime == nullptr || is_confined()) {
    return mlockall(flags);
  }
  const int failure = lock_beside_rings(runtime->registry(), flags, mlockall);
  errno = failure != 0 ? failure : errno;
  return failure != 0 ? -1 : 0;
}

}  // namespace ringtail::tracer
