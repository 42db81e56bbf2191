#include "actors/runtime/peer_socket.hpp"

#include <sys/epoll.h>

namespace ringtail::actors {

Result<std::optional<Frame>> PeerSocket::receive() {
  Result<std::optional<Frame>> frame = reader_.read(fd_->get());
  if (!share_.hold(reader_.unfinished_size())) {
    return fail(ErrorCode::limit_exceeded,
                "unfinished frames took over 128 MiB, and this one was the oldest");
  }
  return frame;
}

Result<> PeerSocket::wait(For what) {
  return watch_.arm((what == For::input_or_output ? EPOLLIN : 0U) |
                    (writer_.empty() ? 0U : EPOLLOUT));
}

}  // namespace ringtail::actors
