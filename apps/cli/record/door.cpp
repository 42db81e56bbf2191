#include "apps/cli/record/door.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "apps/cli/record/descendants.hpp"
#include "protocol/os/system.hpp"
#include "protocol/os/unix_address.hpp"

namespace ringtail::cli {
namespace {

constexpr int kDoorFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

ucred caller_of(int socket) {
  ucred caller{.pid = 0, .uid = static_cast<uid_t>(-1), .gid = static_cast<gid_t>(-1)};
  socklen_t size = sizeof caller;
  ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &caller, &size);
  return caller;
}

bool bind_abstract(int socket, const std::string& name) {
  const auto address = UnixAddress::of_abstract_name(name);
  return ::bind(socket, address.get(), address.size()) == 0;
}

}  // namespace

Result<> Door::listen(const app::RecordMark& mark) {
  std::array ends{-1, -1};
  UniqueFd listener(::socket(AF_UNIX, SOCK_STREAM | kDoorFlags, 0));
  ::socketpair(AF_UNIX, SOCK_DGRAM | kDoorFlags, 0, ends.data());
  inherited_listener_.reset(ends[0]);
  inheritance_.reset(ends[1]);
  if (!listener || !inheritance_ || !bind_abstract(listener.get(), mark.door()) ||
      !bind_abstract(inheritance_.get(), mark.inherited_door()) ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    return fail_errno("cannot listen for the command's descendants");
  }
  add(std::move(listener));
  return {};
}

Result<> Door::open(bool allows_blocking) {
  app::RecordMark mark{.daemon = app::daemon_tag(home_).value_or(0),
                       .allows_blocking = allows_blocking,
                       .is_nested = app::RecordMark::in_limit().has_value()};
  Result<> listening;
  // The name may be taken.
  for (int attempt = 0; attempt == 0 || (!listening && attempt < 3); ++attempt) {
    mark.serial = static_cast<std::uint32_t>(random_id());
    listening = listen(mark);
  }
  RINGTAIL_TRY(listening);
  // Under a hard limit this fails, which leaves the inherited door.
  rlimit limit{};
  ::getrlimit(app::kMarkedLimit, &limit);
  limit.rlim_cur = mark.number();
  ::setrlimit(app::kMarkedLimit, &limit);
  return {};
}

void Door::watch(std::vector<pollfd>& watched) const {
  for (const UniqueFd& listener : listeners_) {
    watched.push_back({listener.get(), POLLIN, 0});
  }
  watched.push_back({inherited_listener_.get(), POLLIN, 0});
  for (const UniqueFd& caller : callers_) {
    watched.push_back({caller.get(), POLLIN, 0});
  }
}

void Door::serve() {
  // A few at a time, so that a flood does not keep signals waiting.
  constexpr int kCallersPerTurn = 16;
  for (int count = 0; count < kCallersPerTurn; ++count) {
    auto frame = FrameReader(0).read(inherited_listener_.get());
    if (!frame || !*frame || (*frame)->descriptors.empty()) {
      break;
    }
    callers_.push_back(std::move((*frame)->descriptors.front()));
  }
  for (const UniqueFd& listener : listeners_) {
    for (int count = 0; count < kCallersPerTurn; ++count) {
      UniqueFd caller(::accept4(listener.get(), nullptr, nullptr, kDoorFlags));
      if (!caller) {
        break;
      }
      admit(std::move(caller));
    }
  }
  for (UniqueFd& caller : callers_) {
    if (answer(caller)) {
      caller.reset();
    }
  }
  std::erase_if(callers_, [](const UniqueFd& caller) { return !caller; });
}

void Door::admit(UniqueFd caller) {
  // Anybody can find an abstract socket. One who declines may have ended by now.
  const ucred who = caller_of(caller.get());
  if (who.uid == ::geteuid() || who.uid == 0 || who.pid == ancestor_ ||
      std::ranges::count(lineage_of(who.pid), ancestor_) != 0) {
    callers_.push_back(std::move(caller));
  }
}

bool Door::answer(UniqueFd& caller) {
  app::Knock knock{};
  if (::recv(caller.get(), &knock, sizeof knock, MSG_DONTWAIT) < 0 && errno == EAGAIN) {
    return false;
  }
  if (knock == app::Knock::joins) {
    // If the daemon is being replaced, the program tries again.
    std::ignore = pass_to_daemon(std::move(caller));
  } else if (knock == app::Knock::declines) {
    std::array<char, 64> name{};
    ::recv(caller.get(), name.data(), name.size() - 1, MSG_DONTWAIT);
    declined_[caller_of(caller.get()).pid] = name.data();
  }
  return true;
}

Result<> Door::pass_to_daemon(UniqueFd caller) const {
  RINGTAIL_LET(address, UnixAddress::of_path(home_.app_socket()));
  const UniqueFd daemon(::socket(AF_UNIX, SOCK_STREAM | kDoorFlags, 0));
  if (::connect(daemon.get(), address.get(), address.size()) != 0) {
    return fail_errno("cannot reach the daemon");
  }
  FrameWriter frame;
  frame.push("", {share(std::move(caller))});
  RINGTAIL_TRY(frame.flush(daemon.get()));
  return {};
}

Words Door::warnings() const {
  Words labels;
  for (const auto& [pid, name] : declined_) {
    labels.push_back(process_label(name, pid));
  }
  return labels.empty() ? Words{}
                        : Words{
                              "not recorded, since only root may record what runs as another "
                              "user or is set-id: " +
                              name_some(labels)};
}

}  // namespace ringtail::cli
