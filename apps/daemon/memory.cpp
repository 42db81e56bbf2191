#include "apps/daemon/memory.hpp"

#include <malloc.h>
#include <pthread.h>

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

void release_free_heap() { ::malloc_trim(0); }

}  // namespace ringtail::daemon
