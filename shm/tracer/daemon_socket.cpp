#include "shm/tracer/daemon_socket.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "protocol/base/unix_address.hpp"

namespace ringtail::tracer {

bool may_have_daemon(const Home& home) {
  return ::access(home.app_socket().c_str(), F_OK) == 0 || errno != ENOENT;
}

Result<UniqueFd> connect_to_daemon(const Home& home) {
  RINGTAIL_LET(address, UnixAddress::of_path(home.app_socket()));
  UniqueFd fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!fd || ::connect(fd.get(), address.get(), address.size()) != 0) {
    return fail(ErrorCode::no_daemon, "no daemon");
  }
  return fd;
}

}  // namespace ringtail::tracer
