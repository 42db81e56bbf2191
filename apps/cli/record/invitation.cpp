#include "apps/cli/record/invitation.hpp"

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

std::optional<rlimit> marked_limit_of(pid_t pid) {
  rlimit limit{};
  return ::prlimit(pid, app::kMarkedLimit, nullptr, &limit) == 0 ? std::optional(limit)
                                                                 : std::nullopt;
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
      rlimit limit = marked_limit_of(process.pid).value_or(rlimit{});
      limit.rlim_cur = earlier_limit(process.pid, earlier_limit(ancestor_, limit.rlim_max));
      changed +=
          limit.rlim_max != 0 && ::prlimit(process.pid, app::kMarkedLimit, &limit, nullptr) == 0
              ? 1
              : 0;
    }
  }
}

std::vector<Descendant> Invitation::marked() const {
  std::vector<Descendant> found = all_processes();
  std::erase_if(found, [&](const Descendant& process) {
    return process.has_ended ||
           marked_limit_of(process.pid).value_or(rlimit{}).rlim_cur != mark_.number();
  });
  return found;
}

std::vector<Descendant> Invitation::extend(const std::vector<Descendant>& family) {
  std::vector<Descendant> newcomers;
  std::map<std::string, const Descendant*> to_wake;
  std::set<pid_t> seen;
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
  }
  seen_ = std::move(seen);
  for (const auto& [network, process] : to_wake) {
    wake_programs_beside(*process, senders_[network].get());
  }
  return newcomers;
}

bool Invitation::open_door_for(const Descendant& process, const std::string& network) {
  if (network.empty() || senders_.contains(network)) {
    return false;
  }
  auto sockets = open_sockets_beside(process.directory, mark_.door());
  if (sockets) {
    door_.add(std::move(sockets->listener));
  } else {
    obstacle_ = sockets.error().message;
  }
  senders_[network] = sockets ? std::move(sockets->sender) : UniqueFd();
  return true;
}

bool Invitation::is_live(const app::RecordMark& other, const Descendant& process) const {
  return other.number() == mark_.number() ||
         unix_sockets_beside(process).find(" @" + other.door() + "\n") != std::string::npos;
}

bool Invitation::mark(const Descendant& process) {
  const rlimit earlier = marked_limit_of(process.pid).value_or(rlimit{0, RLIM_INFINITY});
  const auto other = app::RecordMark::of_number(earlier.rlim_cur);
  const bool was_attached = other && other->is_attached;
  if (was_attached && is_live(*other, process)) {
    if (other->daemon != mark_.daemon) {
      obstacle_ = "a `ringtail record -p` with another daemon is attached";
    }
    return other->daemon != mark_.daemon;
  }
  const rlimit limit{mark_.number(), earlier.rlim_max};
  if (::prlimit(process.pid, app::kMarkedLimit, &limit, nullptr) == 0) {
    earlier_limits_[process.pid] = was_attached ? earlier.rlim_max : earlier.rlim_cur;
  } else if (errno != ESRCH) {
    obstacle_ = fail_errno("cannot set its `ulimit -x`").error.message;
  }
  return true;
}

}  // namespace ringtail::cli
