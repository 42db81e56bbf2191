#include "apps/cli/record/traced_command.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>

#include "apps/lib/client/launch.hpp"
#include "protocol/messages/record_door.hpp"

namespace ringtail::cli {
namespace {

constexpr int kStopSignals[] = {SIGTSTP, SIGTTIN, SIGTTOU};
constexpr int kEndSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

bool is_stop_signal(int number) { return std::ranges::count(kStopSignals, number) != 0; }

bool is_pending_signal(int number) {
  sigset_t pending;
  ::sigpending(&pending);
  return ::sigismember(&pending, number) == 1;
}

/// A stop and a SIGCONT cancel each other, also in the witness, and the later one is what counts.
bool is_overtaken(int number) {
  return number == SIGCONT ? std::ranges::any_of(kStopSignals, is_pending_signal)
                           : is_stop_signal(number) && is_pending_signal(SIGCONT);
}

void leave_door(int door) {
  // The number may be in use, by the door of an outer `record` or for something else.
  if (::fcntl(app::kInheritedDoor, F_GETFD) < 0 ||
      app::RecordMark::of_inherited_door(app::kInheritedDoor)) {
    ::dup2(door, app::kInheritedDoor);
  }
}

}  // namespace

bool is_ignored_signal(int number) {
  struct sigaction action{};
  return ::sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

TracedCommand::TracedCommand() {
  sigset_t all;
  ::sigfillset(&all);
  ::sigemptyset(&received_);
  ::pthread_sigmask(SIG_BLOCK, &all, &original_mask_);
  // If it were ignored, the kernel would reap the command and its status would be lost.
  ignored_children_ = std::signal(SIGCHLD, SIG_DFL) == SIG_IGN;
  signals_.reset(::signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK));
}

Result<> TracedCommand::prepare(const Words& arguments) {
  if (!signals_) {
    return fail(ErrorCode::system, "cannot watch for signals: no descriptor is free");
  }
  RINGTAIL_TRY(witness_.start(arguments));
  descendants_.leave_out(witness_.pid());
  return {};
}

Result<> TracedCommand::start(const std::string& file, const Words& arguments,
                              const Words& environment_changes, int door) {
  // What came before the child existed has missed it, whomever it was sent to.
  const auto pass_on_early_signals = [this](pid_t child) {
    for (int number = 1; number < NSIG; ++number) {
      if (number != SIGCHLD && !is_stop_signal(number) && is_pending_signal(number) &&
          take_signal(number)) {
        witness_.saw(number);
        ::sigaddset(&received_, number);
        ::kill(child, number);
      }
    }
  };
  const auto prepare_child = [this, door] {
    leave_door(door);
    std::signal(SIGCHLD, ignored_children_ ? SIG_IGN : SIG_DFL);
    ::pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
  };
  RINGTAIL_LET(
      child, launch({file, arguments, environment_changes, pass_on_early_signals, prepare_child}));
  pid_ = child;
  return {};
}

void TracedCommand::attend() {
  signalfd_siginfo signal{};
  while (::read(signals_.get(), &signal, sizeof signal) == sizeof signal) {
    const auto sender = static_cast<pid_t>(signal.ssi_pid);
    const bool is_news_of_child = signal.ssi_signo == SIGCHLD && signal.ssi_code > 0;
    // Our own is such as the SIGPIPE of a warning that nobody reads.
    if (!is_news_of_child && sender != ::getpid() && sender != witness_.pid()) {
      pass_on(signal);
    }
  }
  reap();
}

void TracedCommand::pass_on(const signalfd_siginfo& signal) {
  const auto number = static_cast<int>(signal.ssi_signo);
  const bool was_for_group = witness_.saw(number);
  ::sigaddset(&received_, number);
  if (is_overtaken(number)) {
    return;
  }
  if (end_) {
    return pass_on_after_end(number, was_for_group);
  }
  const pid_t group = ::getpgid(pid_);
  if (was_for_group && group == ::getpgrp()) {
    return;
  }
  if (was_for_group) {
    ::kill(group == pid_ ? -pid_ : pid_, number);
  } else if (signal.ssi_code == SI_QUEUE) {
    ::sigqueue(pid_, number, {.sival_ptr = reinterpret_cast<void*>(signal.ssi_ptr)});
  } else {
    ::kill(pid_, number);
  }
}

void TracedCommand::pass_on_after_end(int number, bool was_for_group) {
  for (const Descendant& heir :
       was_for_group ? std::vector<Descendant>{} : descendants_.running()) {
    if (heir.pid == heir.branch) {
      ::kill(heir.pid, number);
    }
  }
  if (is_ignored_signal(number)) {
    return;
  }
  is_told_to_end_ |= std::ranges::count(kEndSignals, number) != 0;
  if (is_stop_signal(number)) {
    witness_.stop_along_with(0, number);
  }
}

void TracedCommand::reap() {
  int raw = 0;
  for (pid_t changed = 0; (changed = ::waitpid(-1, &raw, WNOHANG | WUNTRACED)) > 0;) {
    if (changed != pid_ || end_) {
      continue;
    }
    if (!WIFSTOPPED(raw)) {
      end_ = WIFEXITED(raw) ? CommandEnd{WEXITSTATUS(raw), 0}
                            : CommandEnd{128 + WTERMSIG(raw), WTERMSIG(raw)};
      move_terminal(pid_, ::getpgrp());
    } else if (const int cause = WSTOPSIG(raw); (cause == SIGTTIN || cause == SIGTTOU) &&
                                                ::getpgid(pid_) == pid_ &&
                                                move_terminal(::getpgrp(), pid_)) {
      ::kill(-pid_, SIGCONT);
    } else {
      witness_.stop_along_with(pid_, cause);
    }
  }
  if (end_ && end_->signal != 0) {
    is_told_to_end_ |= ::sigismember(&received_, end_->signal) == 1;
  }
}

bool TracedCommand::move_terminal(pid_t from, pid_t to) const {
  if (::getpgrp() != ::getpid()) {
    return false;
  }
  const UniqueFd terminal(::open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return ::tcgetpgrp(terminal.get()) == from && ::tcsetpgrp(terminal.get(), to) == 0;
}

void TracedCommand::lend_terminal(const std::vector<Descendant>& below) const {
  const auto waits_in_its_group = [&](const Descendant& one) {
    return one.is_stopped && one.pid != pid_ && ::getpgid(one.pid) == pid_;
  };
  if (!end_ && std::ranges::any_of(below, waits_in_its_group) && move_terminal(::getpgrp(), pid_)) {
    ::kill(-pid_, SIGCONT);
  }
}

}  // namespace ringtail::cli
