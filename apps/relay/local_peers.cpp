#include "apps/relay/local_peers.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <sstream>

#include "protocol/os/accounts.hpp"
#include "protocol/os/file.hpp"
#include "shm/sinks/relay/dial.hpp"

namespace ringtail::relay {
namespace {

/// As /proc/net/tcp has it, or as tcp6 does, where an IPv4 address is mapped.
std::string listed_address(const sinks::TcpAddress& address, bool as_ipv6) {
  if (address.storage.ss_family == AF_INET6) {
    const auto& ipv6 = reinterpret_cast<const sockaddr_in6&>(address.storage);
    return fmt::format("{:08X}:{:04X}", fmt::join(ipv6.sin6_addr.s6_addr32, ""),
                       ntohs(ipv6.sin6_port));
  }
  const auto& ipv4 = reinterpret_cast<const sockaddr_in&>(address.storage);
  return (as_ipv6 ? fmt::format("{:024X}", htonl(0xffff)) : "") +
         fmt::format("{:08X}:{:04X}", ipv4.sin_addr.s_addr, ntohs(ipv4.sin_port));
}

std::optional<std::uint32_t> listed_owner(const char* table, const std::string& ends) {
  std::ifstream lines(table);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t at = line.find(ends);
    std::uint32_t uid = 0;
    std::uintmax_t inode = 0;
    // A socket that has been closed has no inode, and may be listed as root's.
    if (at != std::string::npos &&
        std::sscanf(&line[at + ends.size()], "%*s %*s %*s %*s %" SCNu32 " %*s %ju", &uid, &inode) ==
            2 &&
        inode != 0) {
      return uid;
    }
  }
  return std::nullopt;
}

std::optional<std::uint32_t> owner_of_other_end(int socket) {
  sinks::TcpAddress own;
  sinks::TcpAddress other;
  if (::getsockname(socket, own.get(), &own.size) != 0 ||
      ::getpeername(socket, other.get(), &other.size) != 0) {
    return std::nullopt;
  }
  // A table can skip a line while other sockets come and go.
  constexpr int kReadings = 6;
  for (int reading = 0; reading < kReadings; ++reading) {
    const bool as_ipv6 = own.storage.ss_family == AF_INET6 || reading % 2 == 1;
    if (const auto uid = listed_owner(
            as_ipv6 ? "/proc/self/net/tcp6" : "/proc/self/net/tcp",
            fmt::format(" {} {} ", listed_address(other, as_ipv6), listed_address(own, as_ipv6)))) {
      return uid;
    }
  }
  return std::nullopt;
}

/// The numbers on the line `key` of a process's status.
std::vector<std::uint32_t> status_ids(const std::string& status, const std::string& key) {
  const std::size_t at = status.find("\n" + key + ":");
  std::istringstream rest(at == std::string::npos ? "" : status.substr(at + key.size() + 2));
  return {std::istream_iterator<std::uint32_t>(rest), {}};
}

/// A service or a container may be given a group that the database does not list for its user.
/// Only real ids count, which running a set-id program does not change.
bool runs_in_group(std::uint32_t uid, std::uint32_t group) {
  const auto begins_with = [](const std::vector<std::uint32_t>& ids, std::uint32_t id) {
    return !ids.empty() && ids.front() == id;
  };
  return std::ranges::any_of(
      list_directory("/proc").value_or(std::vector<std::string>{}), [&](const std::string& pid) {
        const std::string status = read_file("/proc/" + pid + "/status").value_or("");
        return begins_with(status_ids(status, "Uid"), uid) &&
               (begins_with(status_ids(status, "Gid"), group) ||
                std::ranges::count(status_ids(status, "Groups"), group) != 0);
      });
}

}  // namespace

Result<> check_local_peer(int socket, std::optional<std::uint32_t> group) {
  const std::optional<std::uint32_t> uid = owner_of_other_end(socket);
  if (!uid) {
    return fail(ErrorCode::permission_denied,
                "/proc/net does not say which user is at the other end of the connection");
  }
  if (*uid == 0 || *uid == ::geteuid() ||
      (group &&
       (std::ranges::count(groups_of_user(*uid), *group) != 0 || runs_in_group(*uid, *group)))) {
    return {};
  }
  return fail(
      ErrorCode::permission_denied,
      fmt::format("on loopback this relay serves only its own user{}, and not user {}",
                  group ? ", root and the group " + describe_group(*group) : " and root", *uid));
}

}  // namespace ringtail::relay
