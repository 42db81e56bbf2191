#pragma once

#include <cstdint>
#include <vector>

#include "protocol/os/credentials.hpp"

namespace ringtail::actors {

/// What the kernel says about the other end of a socket.
struct Peer {
  std::int32_t pid = 0;
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  std::vector<std::uint32_t> groups;

  Credentials credentials() const { return {uid, gid, groups}; }
};

/// A client with these credentials.
inline Peer peer_of(const Credentials& user, std::int32_t pid = 0) {
  return {pid, user.uid, user.gid, user.groups};
}

}  // namespace ringtail::actors
