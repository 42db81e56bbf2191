#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>

#include "protocol/messages/stream_frames.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::ctl {

/// The receiving end of the streaming protocol on a Unix socket.
class Consumer {
 public:
  Consumer() = default;
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer();

  Result<> listen(const std::string& path);

  /// Both last until the next call of `next`.
  struct Received {
    const stream::Hello* from = nullptr;
    const stream::Frame* frame = nullptr;
  };

  /// The next message, which the sender has been told of. Nothing after the timeout or a signal.
  Result<std::optional<Received>> next(int timeout_ms);

 private:
  struct Peer {
    UniqueFd socket;
    stream::FrameDecoder input;
    std::optional<stream::Hello> hello;
  };

  /// Whether `current_` is now a message from `peer`. After a failure the peer is of no more use.
  Result<bool> take_from(Peer& peer);

  std::string path_;
  UniqueFd listener_;
  std::list<Peer> peers_;
  /// By session id, for a daemon that comes back.
  std::map<std::uint64_t, std::uint64_t> applied_;
  stream::Frame current_;
};

}  // namespace ringtail::ctl
