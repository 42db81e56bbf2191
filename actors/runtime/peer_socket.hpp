#pragma once

#include <functional>
#include <memory>

#include "actors/runtime/environment.hpp"
#include "protocol/os/frame.hpp"

namespace ringtail::actors {

/// An actor's end of a connection. Nothing in it blocks.
class PeerSocket {
 public:
  /// `owner` is sent a SocketReady after each `wait`.
  PeerSocket(const Environment& environment, SharedFd fd, std::size_t frame_limit,
             const SocketOwner& owner)
      : fd_(std::move(fd)),
        reader_(frame_limit),
        share_(environment.frames, fd_->get()),
        watch_(environment.poller, fd_->get(), owner) {}

  Result<std::optional<Frame>> receive();
  void queue(std::string_view payload, std::vector<SharedFd> descriptors = {}) {
    writer_.push(payload, std::move(descriptors));
  }

  /// Sends what the socket takes; true if that was everything.
  Result<bool> flush() { return writer_.flush(fd_->get()); }

  enum class For : std::uint8_t { output, input_or_output };

  /// Waits for room, if anything is queued, and perhaps for input.
  Result<> wait(For what);

 private:
  SharedFd fd_;
  FrameReader reader_;
  FrameBudget::Share share_;
  FrameWriter writer_;
  Poller::Watch watch_;
};

}  // namespace ringtail::actors
