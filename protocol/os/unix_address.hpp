#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <string>
#include <string_view>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail {

/// The address of a Unix socket. A path too long for `sockaddr_un` is reached through a
/// descriptor of its directory, so use the address on the thread that made it.
class UnixAddress {
 public:
  static Result<UnixAddress> of_path(const std::string& path);

  /// A name in the abstract namespace, of at most 107 bytes.
  static UnixAddress of_abstract_name(std::string_view name);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }
  socklen_t size() const { return size_; }

 private:
  sockaddr_un address_{.sun_family = AF_UNIX};
  socklen_t size_ = sizeof(sockaddr_un);
  UniqueFd directory_;
};

}  // namespace ringtail
