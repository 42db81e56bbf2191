#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "protocol/messages/control_codec.hpp"
#include "protocol/os/frame.hpp"
#include "protocol/os/home.hpp"

namespace ringtail {

/// A blocking connection to a daemon's control socket.
class DaemonConnection {
 public:
  /// Fails with `no_daemon` if nothing listens in `home`.
  static Result<DaemonConnection> open(const Home& home);

  /// Sends `request` and waits for its reply, which may be an Error. Fails with `no_daemon` if the
  /// daemon goes away, and with `timed_out` if it is frozen or the request is past its deadline.
  /// After a failure the connection is of no more use.
  Result<Reply> call(const Request& request);

  /// Becomes readable, between calls, when the daemon has gone.
  int descriptor() const { return socket_.get(); }
  bool is_closed() const;

  const Home& home() const { return home_; }

  /// 0 if the daemon is in another PID namespace.
  pid_t daemon_pid() const;

 private:
  DaemonConnection(Home home, UniqueFd socket)
      : home_(std::move(home)), socket_(std::move(socket)) {}

  /// Sends what is queued and reads a reply; nothing if there is none after `limit`.
  Result<std::optional<Frame>> exchange(std::chrono::milliseconds limit);
  bool answers_ping() const;
  std::string describe_daemon() const;

  Home home_;
  UniqueFd socket_;
  FrameReader reader_{kMaxReplySize};
  FrameWriter writer_;
};

}  // namespace ringtail
