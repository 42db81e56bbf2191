#include "apps/cli/record/network_sockets.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <filesystem>
#include <sstream>

#include "protocol/os/file.hpp"
#include "protocol/os/process_tree.hpp"
#include "protocol/os/unix_address.hpp"

namespace ringtail::cli {
namespace {

constexpr auto kSameUser = static_cast<uid_t>(-1);

/// Not open if it is ours, or may not be looked at.
UniqueFd other_namespace(const std::string& directory, const std::string& kind) {
  std::error_code error;
  const auto theirs = std::filesystem::read_symlink(directory + "/ns/" + kind, error);
  return error || theirs == std::filesystem::read_symlink("/proc/self/ns/" + kind, error)
             ? UniqueFd()
             : UniqueFd(::open((directory + "/ns/" + kind).c_str(), O_RDONLY | O_CLOEXEC));
}

/// Root of the process's user namespace, or failing that its own user.
uid_t user_trusted_by(const std::string& directory) {
  std::istringstream ranges(read_file(directory + "/uid_map").value_or(""));
  uid_t inside = 0;
  uid_t outside = kSameUser;
  for (uid_t count = 0; ranges >> inside >> outside >> count;) {
    if (inside == 0) {
      return outside;
    }
  }
  uid_t real = 0;
  uid_t effective = kSameUser;
  std::istringstream(labelled_value(read_file(directory + "/status").value_or(""), "Uid:")) >>
      real >> effective;
  return effective;
}

bool replace_with_socket(const UniqueFd& fd, int type) {
  const UniqueFd made(::socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  return made && ::dup3(made.get(), fd.get(), O_CLOEXEC) >= 0;
}

}  // namespace

Result<NetworkSockets> open_sockets_beside(const std::string& directory, const std::string& name) {
  const UniqueFd network = other_namespace(directory, "net");
  const UniqueFd users = other_namespace(directory, "user");
  const bool is_root = ::geteuid() == 0;
  const uid_t owner = is_root && users ? user_trusted_by(directory) : kSameUser;
  const auto address = UnixAddress::of_abstract_name(name);
  // Their numbers are reserved here, and filled by the child.
  NetworkSockets sockets{UniqueFd(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)),
                         UniqueFd(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0))};
  // Only a process of one thread may enter a user namespace. This one shares our descriptors.
  const auto child = static_cast<pid_t>(::syscall(SYS_clone, CLONE_FILES, 0, 0, 0, 0));
  if (child == 0) {
    const bool listens =
        (is_root || !users || !network || ::setns(users.get(), CLONE_NEWUSER) == 0) &&
        (!network || ::setns(network.get(), CLONE_NEWNET) == 0) &&
        ::syscall(SYS_setresuid, kSameUser, owner, kSameUser) == 0 &&
        replace_with_socket(sockets.sender, SOCK_DGRAM) &&
        replace_with_socket(sockets.listener, SOCK_STREAM) &&
        ::bind(sockets.listener.get(), address.get(), address.size()) == 0 &&
        ::listen(sockets.listener.get(), SOMAXCONN) == 0;
    ::syscall(SYS_exit, listens ? 0 : errno);
  }
  int status = 0;
  if (child < 0 || ::waitpid(child, &status, __WALL) != child || status != 0) {
    return fail_errno("cannot listen in its network namespace",
                      status != 0 ? WEXITSTATUS(status) : errno);
  }
  return sockets;
}

}  // namespace ringtail::cli
