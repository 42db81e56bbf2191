#include "protocol/os/credentials.hpp"

#include <linux/securebits.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "protocol/os/system.hpp"
#include "protocol/os/umask.hpp"

namespace ringtail {
namespace {

/// These are the system calls, because the C library's functions change every thread.
bool set_thread_credentials(const Credentials& wanted) {
#ifdef SYS_setresuid32
  constexpr long kSetUid = SYS_setresuid32;
  constexpr long kSetGid = SYS_setresgid32;
  constexpr long kSetGroups = SYS_setgroups32;
#else
  constexpr long kSetUid = SYS_setresuid;
  constexpr long kSetGid = SYS_setresgid;
  constexpr long kSetGroups = SYS_setgroups;
#endif
  constexpr long kUnchanged = -1;
  return ::syscall(kSetUid, kUnchanged, 0, kUnchanged) == 0 &&
         ::syscall(kSetGroups, wanted.groups.size(), wanted.groups.data()) == 0 &&
         ::syscall(kSetGid, kUnchanged, wanted.gid, kUnchanged) == 0 &&
         ::syscall(kSetUid, kUnchanged, wanted.uid, kUnchanged) == 0 && ::geteuid() == wanted.uid;
}

}  // namespace

Credentials Credentials::current() {
  Credentials own{.uid = ::geteuid(), .gid = ::getegid(), .umask = thread_umask()};
  own.groups.resize(static_cast<std::size_t>(std::max(::getgroups(0, nullptr), 0)));
  const int count = ::getgroups(static_cast<int>(own.groups.size()), own.groups.data());
  own.groups.resize(static_cast<std::size_t>(std::max(count, 0)));
  return own;
}

bool Credentials::is_in_group(std::uint32_t group) const {
  return gid == group || std::ranges::find(groups, group) != groups.end();
}

Result<ActingAs> ActingAs::user(const Credentials& wanted) {
  ActingAs scope;
  scope.before_ = Credentials::current();
  set_thread_umask(wanted.umask);
  if (wanted.uid == ::geteuid()) {
    return scope;
  }
  const std::string action = "cannot act as user " + std::to_string(wanted.uid);
  if ((::prctl(PR_GET_SECUREBITS) & SECBIT_NO_SETUID_FIXUP) != 0) {
    return fail(ErrorCode::permission_denied,
                action + ": the process's secure bits would leave it root's capabilities");
  }
  scope.changes_ids_ = true;
  if (!set_thread_credentials(wanted)) {
    return fail_errno(action);
  }
  return scope;
}

ActingAs::~ActingAs() {
  const KeepErrno unchanged;
  if (!before_) {
    return;
  }
  set_thread_umask(before_->umask);
  if (changes_ids_) {
    set_thread_credentials(*before_);
  }
}

}  // namespace ringtail
