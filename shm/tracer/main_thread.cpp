#include "shm/tracer/main_thread.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

#include "protocol/os/file.hpp"
#include "shm/tracer/capabilities.hpp"
#include "shm/tracer/own_thread.hpp"

namespace ringtail::tracer {
namespace {

/// The numbers on the line of /proc/self/status that begins with `name`.
std::vector<std::uint32_t> numbers_on_line(const std::string& status, const std::string& name) {
  std::vector<std::uint32_t> numbers;
  const std::size_t at = status.find("\n" + name);
  const char* next = at != std::string::npos ? status.c_str() + at + 1 + name.size() : "";
  for (char* end = nullptr;; next = end) {
    // It stops at the name on the next line.
    const auto number = static_cast<std::uint32_t>(std::strtoul(next, &end, 10));
    if (end == next) {
      return numbers;
    }
    numbers.push_back(number);
  }
}

/// The bare system calls, which change only this thread.
void take_main_threads_ids() {
  const std::string status = read_file("/proc/self/status").value_or("");
  const auto users = numbers_on_line(status, "Uid:");
  const auto groups = numbers_on_line(status, "Gid:");
  const auto other_groups = numbers_on_line(status, "Groups:");
  if (users.size() >= 3 && groups.size() >= 3) {
    ::syscall(SYS_setgroups, other_groups.size(), other_groups.data());
    ::syscall(SYS_setresgid, groups[0], groups[1], groups[2]);
    ::syscall(SYS_setresuid, users[0], users[1], users[2]);
  }
}

void shed_rights() {
  const std::optional<Capabilities> ours = Capabilities::of(0);
  if (!ours || !ours->any()) {
    return;
  }
  if (const auto mains = Capabilities::of(::getpid()); mains && ours->exceed(*mains)) {
    try {
      take_main_threads_ids();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // Out of memory, and the capabilities matter more.
    }
    Capabilities::of(0).value_or(*ours).limit_this_thread_to(*mains);
  }
}

/// Alone, it would have taken the process with it: by SIGSYS if a seccomp filter did it.
[[noreturn]] void end_like_main_thread() {
  if (::prctl(PR_GET_SECCOMP) > 0) {
    sigset_t only;
    ::sigemptyset(&only);
    ::sigaddset(&only, SIGSYS);
    ::signal(SIGSYS, SIG_DFL);
    ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    ::raise(SIGSYS);
  }
  // The last field is the status that it gave to the exit system call.
  const std::string stat = read_file("/proc/self/stat").value_or("");
  const long status = std::strtol(stat.c_str() + (stat.rfind(' ') + 1), nullptr, 10);
  ::_exit(WEXITSTATUS(status));
}

}  // namespace

bool is_main_thread() { return ::gettid() == ::getpid(); }

void MainThread::watch(void (*stop)(void*), void* data) {
  stop_ = stop;
  data_ = data;
  ::pthread_key_create(&key_, [](void* pointer) {
    auto* self = static_cast<MainThread*>(pointer);
    self->has_left_ = true;
    if (!count_program_threads()) {
      self->stop_(self->data_);
    }
  });
  if (is_main_thread()) {
    become();
  }
}

void MainThread::become() {
  handle_ = ::pthread_self();
  has_left_ = false;
  ::pthread_setspecific(key_, this);
}

void MainThread::follow() const {
  if (has_left_) {
    return;
  }
  // The kernel clears a thread's id in glibc's memory when it ends, and this only looks there.
  if (clockid_t unused = 0; handle_ && count_program_threads() == 1U &&
                            ::pthread_getcpuclockid(*handle_, &unused) == ESRCH && !has_left_) {
    end_like_main_thread();
  }
  shed_rights();
}

}  // namespace ringtail::tracer
