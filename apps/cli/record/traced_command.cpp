#include "apps/cli/record/traced_command.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <sstream>

#include "protocol/base/exec.hpp"

namespace ringtail::cli {
namespace {

/// 0, or the reason why `path` cannot be run.
int obstacle_to_running(const std::string& path) {
  struct stat facts{};
  if (::stat(path.c_str(), &facts) != 0 || ::access(path.c_str(), X_OK) != 0) {
    return errno;
  }
  return S_ISDIR(facts.st_mode) ? EISDIR : 0;
}

}  // namespace

Result<std::string> find_command_file(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    const int reason = obstacle_to_running(name);
    return reason == 0 ? Result<std::string>(name)
                       : fail_errno("cannot run " + quote(name), reason);
  }
  const char* search = std::getenv("PATH");
  std::istringstream directories(std::string(search != nullptr ? search : "/bin:/usr/bin") + ":");
  for (std::string directory; std::getline(directories, directory, ':');) {
    std::string path = (directory.empty() ? "." : directory).append("/").append(name);
    if (obstacle_to_running(path) == 0) {
      return path;
    }
  }
  const bool is_here = obstacle_to_running("./" + name) == 0;
  return fail(ErrorCode::not_found,
              "cannot run " + quote(name) + ": command not found" +
                  (is_here ? "; did you mean " + quote("./" + name) + "?" : ""));
}

TracedCommand::TracedCommand() {
  sigset_t held;
  ::sigemptyset(&held);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD}) {
    ::sigaddset(&held, number);
  }
  // If it were ignored, the kernel would reap the command and its status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  signals_.reset(::signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK));
  // A warning to a closed pipe must not end the recording.
  ::sigaddset(&held, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &held, &original_mask_);
}

Result<> TracedCommand::start(const std::string& file, const Words& arguments,
                              const Words& environment_changes) {
  if (!signals_) {
    return fail(ErrorCode::system, "cannot watch for signals: no descriptor is free");
  }
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &original_mask_);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const Words environment = environment_with(environment_changes);
  const int reason = ::posix_spawn(&pid_, file.c_str(), nullptr, &attributes,
                                   exec_vector(arguments).data(), exec_vector(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  return reason == 0 ? Result<>() : fail_errno("cannot run " + quote(arguments.front()), reason);
}

void TracedCommand::pass_on_signals() const {
  signalfd_siginfo signal{};
  while (::read(signals_.get(), &signal, sizeof signal) == sizeof signal) {
    const auto number = static_cast<int>(signal.ssi_signo);
    // The terminal has already sent its keys to the whole process group.
    const bool has_it = signal.ssi_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT) &&
                        ::getpgid(pid_) == ::getpgrp();
    if (number != SIGCHLD && !has_it) {
      ::kill(pid_, number);
    }
  }
}

std::optional<CommandEnd> TracedCommand::reap() const {
  int raw = 0;
  for (pid_t ended = 0; (ended = ::waitpid(-1, &raw, WNOHANG)) > 0;) {
    if (ended == pid_) {
      return WIFEXITED(raw) ? CommandEnd{WEXITSTATUS(raw), 0}
                            : CommandEnd{128 + WTERMSIG(raw), WTERMSIG(raw)};
    }
  }
  return std::nullopt;
}

std::optional<CommandEnd> TracedCommand::wait(int watched) {
  std::array<pollfd, 2> waited{{{signals_.get(), POLLIN, 0}, {watched, POLLIN, 0}}};
  while (true) {
    pass_on_signals();
    if (const auto end = reap(); end || waited[1].revents != 0) {
      return end;
    }
    ::poll(waited.data(), waited.size(), -1);
  }
}

}  // namespace ringtail::cli
