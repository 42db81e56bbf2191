#pragma once

// Framing on a Unix stream socket. A frame is a 4-byte payload size, a 2-byte protocol version, a
// 2-byte count of attached descriptors (all little-endian), then the payload.

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail {

inline constexpr std::uint16_t kProtocolVersion = 1;
inline constexpr std::size_t kMaxFrameDescriptors = 4;

struct Frame {
  std::string payload;
  /// Fewer than were sent if the receiver has run out of descriptors.
  std::vector<UniqueFd> descriptors;
};

/// Gathers frames from an untrusted peer. Its memory grows with the bytes that arrived, never
/// with a size that the peer claims.
class FrameReader {
 public:
  explicit FrameReader(std::size_t payload_limit) : payload_limit_(payload_limit) {}

  /// The next frame, or nothing if a non-blocking socket has no more yet. Fails with `not_found`
  /// when the peer has closed.
  Result<std::optional<Frame>> read(int socket);

  /// The memory that holds what has arrived of the next frame.
  std::size_t unfinished_size() const {
    return frame_.payload.empty() ? 0 : frame_.payload.capacity();
  }

 private:
  Result<bool> receive(int socket, std::string& into, std::size_t wanted);

  std::size_t payload_limit_;
  std::string header_;
  Frame frame_;
};

/// Queues frames and sends them as the socket takes them.
class FrameWriter {
 public:
  void push(std::string_view payload, std::vector<SharedFd> descriptors = {});

  /// True once everything is sent; false if a non-blocking socket is full.
  Result<bool> flush(int socket);

  bool empty() const { return queue_.empty(); }

 private:
  struct Pending {
    std::string bytes;
    std::vector<SharedFd> descriptors;
    std::size_t sent = 0;
  };
  std::deque<Pending> queue_;
};

}  // namespace ringtail
