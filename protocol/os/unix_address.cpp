#include "protocol/os/unix_address.hpp"

#include <fcntl.h>

#include <cstddef>

#include "protocol/os/file.hpp"

namespace ringtail {

Result<UnixAddress> UnixAddress::of_path(const std::string& path) {
  constexpr std::size_t kRoom = sizeof(sockaddr_un::sun_path) - 1;
  UnixAddress result;
  std::string reachable = path;
  if (const std::size_t slash = path.rfind('/');
      path.size() > kRoom && slash != std::string::npos) {
    RINGTAIL_LET(directory, open_file(path.substr(0, slash), O_PATH | O_DIRECTORY));
    reachable = "/proc/thread-self/fd/" + std::to_string(directory.get()) + path.substr(slash);
    result.directory_ = std::move(directory);
  }
  if (reachable.size() > kRoom) {
    return fail(ErrorCode::limit_exceeded, "the socket name " + quote(path) + " is too long");
  }
  reachable.copy(result.address_.sun_path, kRoom);
  return result;
}

UnixAddress UnixAddress::of_abstract_name(std::string_view name) {
  UnixAddress result;
  const std::size_t copied =
      name.copy(result.address_.sun_path + 1, sizeof(sockaddr_un::sun_path) - 1);
  result.size_ = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + copied);
  return result;
}

}  // namespace ringtail
