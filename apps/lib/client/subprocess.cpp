#include "apps/lib/client/subprocess.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "protocol/os/exec.hpp"
#include "protocol/os/file.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail {
namespace {

Result<pid_t> spawn_detached(const std::vector<std::string>& command,
                             const std::vector<std::string>& environment, int output) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t pid = -1;
  const int reason = ::posix_spawnp(&pid, command.front().c_str(), &files, &attributes,
                                    exec_vector(command).data(), exec_vector(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (reason != 0) {
    return fail_errno("cannot run " + quote(command.front()), reason);
  }
  return pid;
}

}  // namespace

Result<> start_detached(const std::vector<std::string>& command) {
  RINGTAIL_LET(nowhere, open_file("/dev/null", O_WRONLY));
  RINGTAIL_TRY(spawn_detached(command, environment_with({}), nowhere.get()));
  return {};
}

Result<std::string> output_of(const std::vector<std::string>& command,
                              const std::vector<std::string>& environment_changes,
                              std::chrono::seconds limit) {
  // A file and not a pipe, which a daemon that kept it open would never let end.
  const UniqueFd output(::memfd_create("ringtail-output", MFD_CLOEXEC));
  if (!output) {
    return fail_errno("cannot run " + quote(command.front()));
  }
  RINGTAIL_LET(pid, spawn_detached(command, environment_with(environment_changes), output.get()));
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (::waitpid(pid, nullptr, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      ::kill(pid, SIGKILL);
      ::waitpid(pid, nullptr, 0);
      return fail(ErrorCode::timed_out, quote(command.front()) + " did not finish in " +
                                            std::to_string(limit.count()) + " s");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  std::string said(std::clamp<off_t>(::lseek(output.get(), 0, SEEK_END), 0, 1 << 20), '\0');
  const ssize_t count = ::pread(output.get(), said.data(), said.size(), 0);
  said.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
  return said;
}

Result<std::string> run_detached(const std::vector<std::string>& command,
                                 const std::vector<std::string>& environment_changes,
                                 std::chrono::seconds limit) {
  constexpr std::size_t kLongestLine = 1024;
  RINGTAIL_LET(said, output_of(command, environment_changes, limit));
  return said.substr(0, std::min(said.find('\n'), kLongestLine));
}

}  // namespace ringtail
