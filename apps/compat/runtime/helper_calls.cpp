// What LTTng's own preloaded libraries need of liblttng-ust-common.so.1.

#include <pthread.h>
#include <ringtail/abi.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>

namespace {

struct Uncancellable {
  int depth;
  int state_before;
};
constinit thread_local Uncancellable uncancellable{};

}  // namespace

extern "C" {

RINGTAIL_API void lttng_ust_common_ctor() {}
RINGTAIL_API void lttng_ust_common_alloc_tls() {}

RINGTAIL_API int lttng_ust_cancelstate_disable_push() {
  if (uncancellable.depth++ == 0) {
    ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &uncancellable.state_before);
  }
  return 0;
}

RINGTAIL_API int lttng_ust_cancelstate_disable_pop() {
  if (uncancellable.depth == 0) {
    return -1;
  }
  if (--uncancellable.depth == 0) {
    ::pthread_setcancelstate(uncancellable.state_before, nullptr);
  }
  return 0;
}

// libringtail keeps no descriptor in the program's table, so none needs guarding.
RINGTAIL_API void lttng_ust_lock_fd_tracker() {}
RINGTAIL_API void lttng_ust_unlock_fd_tracker() {}
RINGTAIL_API int lttng_ust_add_fd_to_tracker(int fd) { return fd; }
RINGTAIL_API void lttng_ust_delete_fd_from_tracker(int /*fd*/) {}

RINGTAIL_API int lttng_ust_safe_close_fd(int fd, int (*close_one)(int)) { return close_one(fd); }

RINGTAIL_API int lttng_ust_safe_fclose_stream(FILE* stream, int (*close_stream)(FILE*)) {
  return close_stream(stream);
}

RINGTAIL_API int lttng_ust_safe_close_range_fd(unsigned first, unsigned last, int flags,
                                               int (*close_all)(unsigned, unsigned, int)) {
  return close_all(first, last, flags);
}

// Not with closefrom, which is the caller.
RINGTAIL_API int lttng_ust_safe_closefrom_fd(int first, int (*close_one)(int)) {
  if (::syscall(SYS_close_range, first, ~0U, 0) != 0) {
    for (int fd = first, end = ::getdtablesize(); fd < end; ++fd) {
      close_one(fd);
    }
  }
  return 0;
}

}  // extern "C"
