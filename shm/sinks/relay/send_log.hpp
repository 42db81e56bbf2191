#pragma once

// A note of what a sender has taken and not yet delivered, without the bodies. By it the daemon
// that follows a killed one counts exactly what died with the queue, and repeats a `clear` or a
// rotation that had not arrived.

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/messages/stream_frames.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::sinks {

/// Stored, so only append.
struct Standing {
  /// The serial number of the last message that is known to have arrived.
  std::uint64_t confirmed = 0;
  /// The records that have been given up, by stream class.
  std::vector<std::uint64_t> undelivered;
  /// The chunk that is being sent.
  std::uint64_t chunk = 0;
  /// The latest packet, which its ring's checkpoint may not yet know of: a hash of its stream's
  /// path, or 0, and its sequence number.
  std::uint64_t last_stream = 0;
  std::uint64_t last_sequence = 0;
  /// Where the relay last said that the traces go.
  std::string directory;
  /// The bytes of confirmed notes that have been dropped from the start. The SendLog sets it.
  std::uint64_t dropped = 0;
  RINGTAIL_WIRE(confirmed, undelivered, chunk, last_stream, last_sequence, directory, dropped)
};

class SendLog {
 public:
  /// Without a file it keeps nothing.
  explicit SendLog(SharedFd file) : file_(std::move(file)) {}

  struct Contents {
    Standing standing;
    /// What followed `standing.confirmed`, with no bodies.
    std::vector<stream::Frame> frames;
  };
  Contents load();

  void note(std::uint64_t serial, const stream::Message& message);

  /// Also gives back the space of the notes that `standing` confirms.
  void update(Standing standing);

  const std::optional<Error>& failure() const { return failure_; }

 private:
  /// One page, which SIGKILL cannot tear, holds the Standing. The notes follow it.
  static constexpr std::uint64_t kNotesOffset = 4096;

  bool write(std::string_view bytes, std::uint64_t offset);

  SharedFd file_;
  std::uint64_t begin_ = kNotesOffset;
  std::uint64_t end_ = kNotesOffset;
  /// The serial number and the offset of each note that is not confirmed.
  std::deque<std::pair<std::uint64_t, std::uint64_t>> open_notes_;
  std::optional<Error> failure_;
};

}  // namespace ringtail::sinks
