#include "shm/tracer/thread_state.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstddef>

#include "protocol/os/system.hpp"
#include "shm/tracer/confinement.hpp"

namespace ringtail::tracer {
namespace {

constexpr std::array kNamespaceFiles{"/proc/thread-self/ns/cgroup", "/proc/thread-self/ns/ipc",
                                     "/proc/thread-self/ns/mnt",    "/proc/thread-self/ns/net",
                                     "/proc/thread-self/ns/pid",    "/proc/thread-self/ns/time",
                                     "/proc/thread-self/ns/user",   "/proc/thread-self/ns/uts"};

constexpr int steps_from(ContextKind first, ContextKind kind) {
  return static_cast<int>(kind) - static_cast<int>(first);
}

std::atomic<KindSet> frozen_kinds;
Identity frozen_identity;

/// For the kinds that may not be looked up.
void take_frozen(Identity& identity, KindSet kinds) {
  if ((kinds & kind_bit(ContextKind::procname)) != 0 && identity.procname.front() == '\0') {
    identity.procname = frozen_identity.procname;
  }
  if ((kinds & kCredentials) != 0) {
    identity.user_ids = frozen_identity.user_ids;
    identity.group_ids = frozen_identity.group_ids;
  }
  if ((kinds & kNamespaces) != 0) {
    identity.namespaces = frozen_identity.namespaces;
  }
}

std::atomic<std::uint32_t> last_token;
pthread_key_t exit_key;
void (*exit_handler)(std::uint32_t);

}  // namespace

constinit thread_local ThreadState this_thread{};
std::atomic<std::uint32_t> identity_epoch;

int identity_offset(ContextKind kind) {
  if ((kind_bit(kind) & kCredentials) != 0) {
    return static_cast<int>(offsetof(Identity, user_ids)) + 4 * steps_from(ContextKind::vuid, kind);
  }
  if (kind >= ContextKind::cgroup_ns && kind <= ContextKind::uts_ns) {
    return static_cast<int>(offsetof(Identity, namespaces)) +
           8 * steps_from(ContextKind::cgroup_ns, kind);
  }
  switch (kind) {
    case ContextKind::vpid:
      return offsetof(Identity, vpid);
    case ContextKind::vtid:
      return offsetof(Identity, vtid);
    case ContextKind::procname:
      return offsetof(Identity, procname);
    case ContextKind::pthread_id:
      return offsetof(Identity, pthread_id);
    default:
      return -1;
  }
}

void refresh_identity(KindSet needed) noexcept {
  const KeepErrno keep_errno;
  Identity& identity = this_thread.identity;
  const std::uint32_t epoch = identity_epoch.load(std::memory_order_relaxed);
  const KindSet known =
      this_thread.epoch == epoch ? this_thread.known : this_thread.known & kLasting;
  const KindSet frozen = frozen_kinds.load();
  const KindSet missing = needed & ~known & ~frozen;
  take_frozen(identity, needed & ~known & frozen);
  if ((missing & kLasting) != 0) {
    identity.vpid = ::getpid();
    identity.vtid = ::gettid();
    identity.pthread_id = ::pthread_self();
  }
  if ((missing & kind_bit(ContextKind::procname)) != 0) {
    ::prctl(PR_GET_NAME, identity.procname.data());
  }
  if ((missing & kCredentials) != 0) {
    ::getresuid(&identity.user_ids[0], &identity.user_ids[1], &identity.user_ids[2]);
    ::getresgid(&identity.group_ids[0], &identity.group_ids[1], &identity.group_ids[2]);
  }
  for (std::size_t i = 0; i < kNamespaceFiles.size(); ++i) {
    if (struct stat facts{}; (missing & kind_bit(ContextKind::cgroup_ns) << i) != 0) {
      identity.namespaces[i] = ::stat(kNamespaceFiles[i], &facts) == 0 ? facts.st_ino : 0;
    }
  }
  // A signal handler that records must not find these set before the values are.
  std::atomic_signal_fence(std::memory_order_release);
  this_thread.known = known | needed;
  this_thread.epoch = epoch;
}

void freeze_contexts(KindSet kinds) {
  if ((kinds & ~frozen_kinds) != 0) {
    this_thread.known &= kLasting;
    refresh_identity(kinds | frozen_kinds);
    frozen_identity = this_thread.identity;
    frozen_kinds |= kinds;
  }
}

bool is_frozen(ContextKind kind) { return (frozen_kinds & kind_bit(kind)) != 0; }

void set_thread_exit_handler(void (*on_exit)(std::uint32_t token)) {
  if (::pthread_key_create(&exit_key, [](void*) {
        if (may_make_no_calls()) {
          return;
        }
        // An event in a signal handler would take up again a ring that is about to be released.
        const SignalsBlocked no_handlers;
        this_thread.held = {};
        exit_handler(std::exchange(this_thread.token, 0));
      }) == 0) {
    exit_handler = on_exit;
  }
}

std::uint32_t thread_token() noexcept {
  while (this_thread.token == 0) {
    this_thread.token = last_token.fetch_add(1, std::memory_order_relaxed) + 1;
    if (exit_handler != nullptr) {
      const KeepErrno keep_errno;
      ::pthread_setspecific(exit_key, &this_thread);
    }
  }
  return this_thread.token;
}

}  // namespace ringtail::tracer
