#include "apps/lib/daemonize/daemonize.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>

#include "protocol/os/file.hpp"

namespace ringtail {

sigset_t block_ending_signals() {
  ::signal(SIGPIPE, SIG_IGN);
  ::signal(SIGXFSZ, SIG_IGN);
  sigset_t endings;
  ::sigemptyset(&endings);
  for (const int ending : {SIGTERM, SIGINT, SIGHUP}) {
    ::sigaddset(&endings, ending);
  }
  // Set, not added to: whoever started us may have had SIGBUS blocked.
  ::pthread_sigmask(SIG_SETMASK, &endings, nullptr);
  return endings;
}

Result<UniqueFd> fork_into_background() {
  // An inherited pipe would keep whoever reads it waiting for as long as the daemon runs.
  for (const std::string& name :
       list_directory("/proc/self/fd").value_or(std::vector<std::string>{})) {
    if (const int fd = std::stoi(name); fd > STDERR_FILENO) {
      ::close(fd);
    }
  }
  // A service that starts a daemon on demand is not to be reported as ready, or as stopping.
  ::unsetenv("NOTIFY_SOCKET");
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    return fail_errno("cannot make a pipe");
  }
  const UniqueFd from_child(ends[0]);
  UniqueFd to_parent(ends[1]);
  const pid_t child = ::fork();
  if (child < 0) {
    return fail_errno("cannot fork");
  }
  if (child > 0) {
    to_parent.reset();
    char byte = 0;
    ::_exit(TEMP_FAILURE_RETRY(::read(from_child.get(), &byte, 1)) == 1 ? EXIT_SUCCESS
                                                                        : EXIT_FAILURE);
  }
  if (::setsid() < 0 || ::chdir("/") != 0) {
    return fail_errno("cannot leave the caller's session");
  }
  return to_parent;
}

void report_ready(UniqueFd parent) {
  [[maybe_unused]] const ssize_t unread_if_gone = ::write(parent.get(), "", 1);
}

void report_ready(UniqueFd parent, const std::string& log_file) {
  constexpr off_t kLongestOldLog = 4 << 20;
  struct stat old{};
  const int flags =
      ::stat(log_file.c_str(), &old) == 0 && old.st_size > kLongestOldLog ? O_TRUNC : 0;
  const UniqueFd nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  const Result<UniqueFd> log =
      open_file(log_file, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | flags);
  ::dup2(nothing.get(), STDIN_FILENO);
  ::dup2(nothing.get(), STDOUT_FILENO);
  ::dup2(log ? log->get() : nothing.get(), STDERR_FILENO);
  report_ready(std::move(parent));
}

}  // namespace ringtail
