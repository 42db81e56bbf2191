#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "shm/drain/buffer.hpp"
#include "shm/drain/packet_stream.hpp"
#include "shm/drain/snapshot.hpp"

namespace ringtail::drain {

struct StreamReport {
  Counts counts;
  /// Damage and failed writes, one line each.
  std::vector<std::string> warnings;

  StreamReport& operator+=(const StreamReport& other);
};

/// Moves one buffer's records to the session's output. Only the drain thread uses it.
class BufferDrain {
 public:
  BufferDrain(StreamSpec spec, std::shared_ptr<Buffer> buffer,
              std::shared_ptr<sinks::ActiveSink> target);

  const StreamSpec& spec() const { return spec_; }
  Buffer& buffer() const { return *buffer_; }
  const std::shared_ptr<Buffer>& shared_buffer() const { return buffer_; }

  /// Takes over where an earlier daemon stopped.
  void resume();

  /// For reading a dead session's rings: goes back to the oldest record that they still hold.
  void rewind();

  /// Does what the channel's timers and the writers call for at `now`; returns when to come back.
  std::uint64_t service(std::uint64_t now);

  /// Writes all that was committed before the call, and the loss so far.
  void flush();

  /// After a rotation.
  void begin_chunk();

  StreamReport report();
  /// Why events are missing that the trace does not count; empty if none are.
  std::string flaw() const;

  /// The last flush and report. Removes the buffer's file, if it has one.
  StreamReport finish();

  /// Copies what the rings hold, and leaves it there.
  Capture capture();

  /// Forgets what was recorded, buffered and lost.
  Result<> clear();

 private:
  struct Ring {
    ring::Reader reader;
    PacketStream packets;
    /// Why it is no longer read.
    std::optional<Error> fault;
  };

  /// Runs `work` on each ring in use that has no fault, and makes its failure one.
  template <class Work>
  void for_each_ring(const Work& work);
  Result<Discards> discards_in(std::uint32_t ring) const;
  Result<> drain(std::uint32_t index, Ring& ring, ring::Take take);

  StreamSpec spec_;
  std::shared_ptr<Buffer> buffer_;
  std::shared_ptr<sinks::ActiveSink> target_;
  std::vector<Ring> rings_;
  std::uint64_t next_read_ = 0;
  std::uint64_t next_switch_ = 0;
  bool finished_ = false;
};

using Streams = std::set<std::shared_ptr<BufferDrain>>;

}  // namespace ringtail::drain
