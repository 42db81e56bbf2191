#include "apps/cli/record/group_witness.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <span>

#include "protocol/os/file.hpp"
#include "protocol/os/process_tree.hpp"

namespace ringtail::cli {
namespace {

constexpr const char* kWitnessName = "signal-witness";
constexpr int kWitnessPollMs = 100;

/// `stat` is a process's file of that name in /proc.
bool shows_stopped(int stat) {
  std::array<char, 128> line{};
  const char* name_end =
      ::pread(stat, line.data(), line.size() - 4, 0) > 0 ? std::strrchr(line.data(), ')') : nullptr;
  return name_end != nullptr && (name_end[2] == 'T' || name_end[2] == 't');
}

/// The bytes of this process's command line that come before `command`.
std::span<char> own_words_before(const Words& command) {
  const std::string line = read_file("/proc/self/cmdline").value_or("");
  std::size_t tail = 0;
  for (const std::string& word : command) {
    tail += word.size() + 1;
  }
  const bool is_ours =
      line.size() > tail && std::strcmp(line.c_str(), program_invocation_name) == 0;
  return {program_invocation_name, is_ours ? line.size() - tail : 0};
}

/// Returns once a signal that is being sent to a group has reached all of it: the sender holds the
/// kernel's list of tasks, which this call takes before it fails.
void let_group_signals_arrive() { ::setpgid(INT_MAX, INT_MAX); }

}  // namespace

struct GroupWitness::Order {
  /// To be taken if it has come; 0 for none.
  int signal = 0;
  /// If not empty, the `stat` of the process along with which the parent stops.
  std::array<char, 32> watched{};
};

bool take_signal(int number, long milliseconds) {
  sigset_t one;
  ::sigemptyset(&one);
  ::sigaddset(&one, number);
  const timespec timeout{.tv_nsec = milliseconds * 1'000'000};
  return TEMP_FAILURE_RETRY(::sigtimedwait(&one, nullptr, &timeout)) == number;
}

GroupWitness::~GroupWitness() {
  if (pid_ > 0) {
    ::kill(pid_, SIGKILL);
    ::waitpid(pid_, nullptr, __WALL);
  }
}

Result<> GroupWitness::start(const Words& command) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return fail_errno("cannot watch for signals");
  }
  socket_.reset(ends[0]);
  const UniqueFd its_end(ends[1]);
  const UniqueFd own_state(::open("/proc/self/stat", O_RDONLY | O_CLOEXEC));
  const std::span<char> own_words = own_words_before(command);
  // Like fork, but its end sends no signal, which is what hides it from `wait`.
  pid_ = static_cast<pid_t>(::syscall(SYS_clone, 0, 0, 0, 0, 0));
  if (pid_ == 0) {
    socket_.reset();
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    // So that `pkill` finds it only by what also finds the command.
    ::prctl(PR_SET_NAME, kWitnessName);
    std::ranges::fill(own_words, '\0');
    std::string_view(kWitnessName)
        .copy(own_words.data(), own_words.empty() ? 0 : own_words.size() - 1);
    serve(its_end.get(), own_state.get());
  }
  return pid_ > 0 ? Result<>() : fail_errno("cannot watch for signals");
}

// A copy of a threaded process: only system calls are safe.
void GroupWitness::serve(int socket, int parent_state) {
  // A service manager and `timeout` send it to one process after another.
  constexpr long kTermStragglesMs = 20;
  for (UniqueFd watched;;) {
    if (pollfd orders{socket, POLLIN, 0}; ::poll(&orders, 1, watched ? kWitnessPollMs : -1) <= 0) {
      if (!shows_stopped(watched.get()) && shows_stopped(parent_state)) {
        take_signal(SIGCONT);
        ::kill(::getppid(), SIGCONT);
      }
      continue;
    }
    Order order;
    if (::recv(socket, &order, sizeof order, 0) != sizeof order) {
      ::_exit(0);
    }
    watched.reset(::open(order.watched.data(), O_RDONLY));
    const bool had = order.signal != 0 &&
                     take_signal(order.signal, order.signal == SIGTERM ? kTermStragglesMs : 0);
    ::send(socket, &had, sizeof had, MSG_NOSIGNAL);
  }
}

bool GroupWitness::give(const Order& order) {
  if (::send(socket_.get(), &order, sizeof order, MSG_NOSIGNAL) < 0) {
    return false;
  }
  bool was_woken = false;
  for (pollfd answer{socket_.get(), POLLIN, 0}; ::poll(&answer, 1, kWitnessPollMs) <= 0;) {
    // The group was stopped, and only this process continued.
    if (siginfo_t change{};
        ::waitid(P_PID, static_cast<id_t>(pid_), &change, WSTOPPED | WNOHANG | __WALL) == 0 &&
        change.si_pid != 0) {
      was_woken = ::kill(pid_, SIGCONT) == 0;
    }
  }
  bool had = false;
  ::recv(socket_.get(), &had, sizeof had, 0);
  if (was_woken && order.signal != SIGCONT) {
    give({.signal = SIGCONT});
  }
  return had && !(was_woken && order.signal == SIGCONT);
}

bool GroupWitness::saw(int number) {
  let_group_signals_arrive();
  if (!give({.signal = number})) {
    return false;
  }
  // Two of a kind merge while they are pending, so the witness may have had as one what comes here
  // as two. Real-time signals are queued.
  for (let_group_signals_arrive(); number < SIGRTMIN && take_signal(number);
       let_group_signals_arrive()) {
    give({.signal = number});
  }
  return true;
}

void GroupWitness::stop_along_with(pid_t process, int signal) {
  Order order;
  if (process != 0) {
    (process_directory(process) + "/stat").copy(order.watched.data(), order.watched.size() - 1);
  }
  // Without /proc the witness cannot tell, and only SIGCONT ends the stop.
  give(order);
  const auto before = std::signal(signal, SIG_DFL);
  sigset_t one;
  ::sigemptyset(&one);
  ::sigaddset(&one, signal);
  ::raise(signal);
  ::pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
  ::pthread_sigmask(SIG_BLOCK, &one, nullptr);
  std::signal(signal, before);
  give({});
}

}  // namespace ringtail::cli
