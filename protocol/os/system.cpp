#include "protocol/os/system.hpp"

#include <sys/random.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <optional>
#include <string>

#include "protocol/os/file.hpp"
#include "protocol/os/host_clock.hpp"

namespace ringtail {
namespace {

struct ProcessState {
  char state = '?';
  long parent = 0;
  long threads = 0;
};

std::optional<ProcessState> process_state(std::int32_t pid) {
  const auto line = read_file("/proc/" + std::to_string(pid) + "/stat");
  // The name before the fields may itself hold parentheses.
  const std::size_t name_end = line ? line->rfind(") ") : std::string::npos;
  if (name_end == std::string::npos || name_end + 3 >= line->size()) {
    return std::nullopt;
  }
  ProcessState result{.state = (*line)[name_end + 2]};
  char* next = const_cast<char*>(line->c_str()) + name_end + 3;
  result.parent = std::strtol(next, &next, 10);
  constexpr int kParentField = 4;
  constexpr int kThreadsField = 20;
  for (int field = kParentField; field < kThreadsField; ++field) {
    result.threads = std::strtol(next, &next, 10);
  }
  return result;
}

}  // namespace

std::uint64_t random_id() {
  std::uint64_t id = 0;
  if (::getrandom(&id, sizeof id, GRND_NONBLOCK) != sizeof id) {
    id = (local_monotonic_ns() ^ static_cast<std::uint64_t>(::getpid()) << 42) * 0x9e3779b97f4a7c15;
  }
  return id;
}

SignalsBlocked::SignalsBlocked() {
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before_);
}

SignalsBlocked::~SignalsBlocked() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

bool process_has_ended(std::int32_t pid) {
  if (pid <= 0 || (::kill(pid, 0) != 0 && errno == ESRCH)) {
    return true;
  }
  const auto found = process_state(pid);
  return found && found->state == 'Z' && found->threads <= 1;
}

bool process_is_stopped(std::int32_t pid) {
  const auto found = process_state(pid);
  return found && (found->state == 'T' || found->state == 't');
}

std::vector<std::int32_t> ancestors_of(std::int32_t pid) {
  constexpr std::size_t kDeepest = 1024;
  std::vector<std::int32_t> ancestors;
  for (auto found = process_state(pid); found && found->parent > 0 && ancestors.size() < kDeepest;
       found = process_state(ancestors.back())) {
    ancestors.push_back(static_cast<std::int32_t>(found->parent));
  }
  return ancestors;
}

}  // namespace ringtail
