#include "apps/cli/record/invitation.hpp"

#include <sys/syscall.h>

#include <filesystem>
#include <sstream>

#include "apps/cli/record/network_sockets.hpp"
#include "protocol/os/file.hpp"
#include "protocol/os/system.hpp"
#include "protocol/os/unix_address.hpp"

namespace ringtail::cli {
namespace {

std::string unix_sockets_beside(const Descendant& process) {
  return read_file(process.directory + "/net/unix").value_or("");
}

/// Any that this misses looks at its mark within a second.
void wake_programs_beside(const Descendant& process, int sender) {
  std::istringstream words(unix_sockets_beside(process));
  for (std::string word; words >> word;) {
    if (word.starts_with('@') && app::is_wake_socket(word.substr(1))) {
      const auto address = UnixAddress::of_abstract_name(word.substr(1));
      ::sendto(sender, "", 1, MSG_NOSIGNAL, address.get(), address.size());
    }
  }
}

/// From /proc, which shows it to those who may not ask for it.
rlimit marked_limit_of(const Descendant& process) {
  std::istringstream words(
      labelled_value(read_file(process.directory + "/limits").value_or(""), "Max file locks"));
  const auto next = [&] {
    std::string word;
    return words >> word && word != "unlimited" ? std::stoull(word) : RLIM_INFINITY;
  };
  return {.rlim_cur = next(), .rlim_max = next()};
}

/// Root often lacks CAP_SYS_RESOURCE, so this thread takes the process's real ids for the call.
Result<> set_marked_limit(const Descendant& process, const rlimit& limit) {
  const std::string status = read_file(process.directory + "/status").value_or("");
  const auto take_real_ids = [](long user, long group) {
    ::syscall(SYS_setresuid, user, -1, -1);
    ::syscall(SYS_setresgid, group, -1, -1);
  };
  const uid_t user = ::getuid();
  const gid_t group = ::getgid();
  take_real_ids(std::strtol(labelled_value(status, "Uid:").c_str(), nullptr, 10),
                std::strtol(labelled_value(status, "Gid:").c_str(), nullptr, 10));
  const int reason = ::prlimit(process.pid, app::kMarkedLimit, &limit, nullptr) == 0 ? 0 : errno;
  take_real_ids(user, group);
  return reason == 0 || reason == ESRCH ? Result<>()
                                        : fail_errno("cannot set its `ulimit -x`", reason);
}

/// The connections that a socket has accepted bear its name too.
bool is_listened_on(const std::string& name, const Descendant& process) {
  std::istringstream lines(unix_sockets_beside(process));
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with(" @" + name) && line.find(" 00010000 0001 ") != std::string::npos) {
      return true;
    }
  }
  return false;
}

}  // namespace

Invitation::Invitation(const Home& home, pid_t ancestor)
    : ancestor_(ancestor),
      mark_{.daemon = app::daemon_tag(home).value_or(0),
            .serial = static_cast<std::uint32_t>(random_id()),
            .is_attached = true},
      door_(home, ancestor) {}

Invitation::~Invitation() {
  const auto earlier_limit = [&](pid_t pid, rlim_t otherwise) {
    const auto found = earlier_limits_.find(pid);
    return found != earlier_limits_.end() ? found->second : otherwise;
  };
  // One may fork just before it loses the mark.
  constexpr int kMostRounds = 8;
  for (int round = 0, changed = 1; round < kMostRounds && changed != 0; ++round) {
    changed = 0;
    for (const Descendant& process : marked()) {
      rlimit limit = marked_limit_of(process);
      limit.rlim_cur = earlier_limit(process.pid, earlier_limit(ancestor_, limit.rlim_max));
      changed += set_marked_limit(process, limit) ? 1 : 0;
    }
  }
}

std::vector<Descendant> Invitation::marked() const {
  std::vector<Descendant> found = all_processes();
  std::erase_if(found, [&](const Descendant& process) {
    return process.has_ended || marked_limit_of(process).rlim_cur != mark_.number();
  });
  return found;
}

std::vector<Descendant> Invitation::extend(const std::vector<Descendant>& family) {
  std::vector<Descendant> newcomers;
  std::map<std::string, const Descendant*> to_wake;
  std::set<pid_t> seen;
  std::map<std::string, pid_t> inhabitants;
  for (const Descendant& process : family) {
    if (process.has_ended) {
      continue;
    }
    std::error_code ignored;
    const std::string network =
        std::filesystem::read_symlink(process.directory + "/ns/net", ignored);
    // The door first, since a program knocks as soon as it finds the mark.
    const bool lacked_door = open_door_for(process, network);
    const bool lacked_mark = mark(process);
    if ((lacked_door || lacked_mark) && !seen_.contains(process.pid)) {
      newcomers.push_back(process);
      to_wake.emplace(network, &process);
    }
    seen.insert(process.pid);
    inhabitants.emplace(network, process.pid);
  }
  seen_ = std::move(seen);
  for (const auto& [network, process] : to_wake) {
    wake_programs_beside(*process, networks_[network].sender.get());
  }
  for (auto& [name, network] : networks_) {
    if (const auto inhabitant = inhabitants.find(name); inhabitant != inhabitants.end()) {
      network.end.reset(static_cast<int>(::syscall(SYS_pidfd_open, inhabitant->second, 0)));
    } else {
      door_.remove(network.listener);
    }
  }
  std::erase_if(networks_, [&](const auto& entry) { return !inhabitants.contains(entry.first); });
  return newcomers;
}

void Invitation::watch_inhabitants(std::vector<pollfd>& watched) const {
  for (const auto& [name, network] : networks_) {
    watched.push_back({network.end.get(), POLLIN, 0});
  }
}

bool Invitation::open_door_for(const Descendant& process, const std::string& network) {
  if (network.empty() || networks_.contains(network)) {
    return false;
  }
  auto sockets = open_sockets_beside(process.directory, mark_.door());
  Network& entered = networks_[network];
  if (sockets) {
    entered.listener = sockets->listener.get();
    entered.sender = std::move(sockets->sender);
    door_.add(std::move(sockets->listener));
  } else {
    obstacle_ = sockets.error().message;
  }
  return true;
}

bool Invitation::mark(const Descendant& process) {
  const rlimit earlier = marked_limit_of(process);
  const auto other = app::RecordMark::of_number(earlier.rlim_cur);
  const bool was_attached = other && other->is_attached;
  if (was_attached &&
      (earlier.rlim_cur == mark_.number() || is_listened_on(other->door(), process))) {
    if (other->daemon != mark_.daemon) {
      obstacle_ = "a `ringtail record -p` with another daemon is attached";
    }
    return other->daemon != mark_.daemon;
  }
  if (const Result<> set = set_marked_limit(process, {mark_.number(), earlier.rlim_max})) {
    earlier_limits_[process.pid] = was_attached ? earlier.rlim_max : earlier.rlim_cur;
  } else {
    obstacle_ = set.error().message;
  }
  return true;
}

}  // namespace ringtail::cli
