#include "actors/runtime/listener.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>

#include "protocol/os/descriptor_reserve.hpp"
#include "protocol/os/file.hpp"
#include "protocol/os/unix_address.hpp"

namespace ringtail::actors {
namespace {

constexpr int kBacklog = 4096;

Result<SharedFd> listen_at(const std::string& path, mode_t mode,
                           std::optional<std::uint32_t> group = {}) {
  RINGTAIL_LET(address, UnixAddress::of_path(path));
  UniqueFd fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  ::unlink(path.c_str());
  if (!fd || ::bind(fd.get(), address.get(), address.size()) != 0) {
    return fail_errno("cannot listen at " + quote(path));
  }
  // This fails in a user namespace that lacks the group, where nobody can be a member either.
  if (group && ::lchown(path.c_str(), static_cast<uid_t>(-1), *group) == 0) {
    mode |= S_IRGRP | S_IWGRP;
  }
  if (::chmod(path.c_str(), mode) != 0 || ::listen(fd.get(), kBacklog) != 0) {
    return fail_errno("cannot listen at " + quote(path));
  }
  return share(std::move(fd));
}

/// Listening again makes this process, and not the init system, the peer that clients see.
Result<SharedFd> take_over(SharedFd socket) {
  if (::fcntl(socket->get(), F_SETFL, O_NONBLOCK) != 0 || ::listen(socket->get(), kBacklog) != 0) {
    return fail_errno("cannot listen at an inherited socket");
  }
  return socket;
}

Result<> make_run_directories(const Home& home, bool for_everyone) {
  RINGTAIL_TRY(make_directories(home.run_directory, for_everyone ? 0755 : 0700));
  RINGTAIL_TRY(make_directories(home.app_directory(), 0755));
  // Whatever the umask, and whoever made them first.
  if (for_everyone) {
    ::chmod(home.run_directory.c_str(), 0755);
    ::chmod(home.app_directory().c_str(), 0755);
  }
  return {};
}

/// As they were when it connected.
std::vector<std::uint32_t> groups_of_peer(int socket) {
  socklen_t size = 0;
  ::getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, nullptr, &size);
  std::vector<std::uint32_t> groups(size / sizeof(gid_t));
  if (size != 0 && ::getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size) != 0) {
    groups.clear();
  }
  return groups;
}

Result<Accepted> with_its_peer(UniqueFd fd) {
  ucred credentials{};
  socklen_t size = sizeof credentials;
  if (!fd || ::getsockopt(fd.get(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) {
    return fail_errno("cannot accept a connection");
  }
  Peer peer{credentials.pid, credentials.uid, credentials.gid, groups_of_peer(fd.get())};
  return Accepted{share(std::move(fd)), std::move(peer)};
}

}  // namespace

Result<Endpoints> claim_home(const Home& home, std::optional<std::uint32_t> tracing_group,
                             const InheritedSockets& inherited) {
  // A root daemon records every user's programs; any other records its own user's.
  const bool for_everyone = ::geteuid() == 0;
  RINGTAIL_TRY(make_run_directories(home, for_everyone));
  RINGTAIL_LET(lock, open_file(home.lock_file(), O_RDWR | O_CREAT | O_NOFOLLOW, 0600));
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    return errno == EWOULDBLOCK
               ? fail(ErrorCode::already_exists,
                      "a daemon is already running in " + quote(home.run_directory))
               : fail_errno("cannot lock " + quote(home.lock_file()));
  }
  RINGTAIL_LET(apps, inherited.apps ? take_over(inherited.apps)
                                    : listen_at(home.app_socket(), for_everyone ? 0666 : 0600));
  RINGTAIL_LET(control, inherited.control ? take_over(inherited.control)
                                          : listen_at(home.control_socket(), 0600,
                                                      for_everyone ? tracing_group : std::nullopt));
  // Only a convenience: a daemon is most needed when the disk is full.
  static_cast<void>(replace_file(home.pid_file(), std::to_string(::getpid()) + "\n", 0644));
  Endpoints endpoints{share(std::move(lock)), control, apps};
  if (!inherited.control) {
    endpoints.files.push_back(home.control_socket());
  }
  if (!inherited.apps) {
    endpoints.files.push_back(home.app_socket());
  }
  endpoints.files.push_back(home.pid_file());
  return endpoints;
}

void vacate_home(const Endpoints& endpoints) {
  for (const std::string& path : endpoints.files) {
    ::unlink(path.c_str());
  }
}

Result<> check_not_reserved(int fd) {
  if (fd < 0 || is_reserved_descriptor(fd)) {
    return fail(ErrorCode::limit_exceeded,
                "the daemon is short of file descriptors, so new programs wait unrecorded");
  }
  return {};
}

Result<> check_room_for_program(int listener) {
  return check_not_reserved(UniqueFd(::fcntl(listener, F_DUPFD_CLOEXEC, 0)).get());
}

Result<std::optional<Accepted>> accept_connection(int listener) {
  UniqueFd fd(::accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!fd && errno == EAGAIN) {
    return std::nullopt;
  }
  RINGTAIL_LET(accepted, with_its_peer(std::move(fd)));
  return std::move(accepted);
}

Result<Accepted> accept_passed_connection(UniqueFd untrusted, const Peer& passer) {
  RINGTAIL_LET(accepted, with_its_peer(std::move(untrusted)));
  // Anybody can hold a socket whose peer is another user, and would so get that user's rings.
  if (passer.uid != 0 && passer.uid != ::geteuid() && passer.uid != accepted.peer.uid) {
    return fail(ErrorCode::permission_denied, "it passed on another user's program");
  }
  return std::move(accepted);
}

std::size_t wake_waiting_programs(const Home& home) {
  const std::string sockets = read_file("/proc/net/unix").value_or("");
  const std::string marker = " @" + app::wake_socket_prefix(home);
  std::size_t woken = 0;
  for (std::size_t at = sockets.find(marker); at != std::string::npos;
       at = sockets.find(marker, at)) {
    at += marker.find('@') + 1;
    const auto address = UnixAddress::of_abstract_name(
        std::string_view(sockets).substr(at, sockets.find('\n', at) - at));
    // A socket for each, since bytes that a paused program leaves unread count against the sender.
    const UniqueFd fd(::socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    woken += ::sendto(fd.get(), "", 1, MSG_NOSIGNAL, address.get(), address.size()) == 1 ? 1 : 0;
  }
  return woken;
}

}  // namespace ringtail::actors
